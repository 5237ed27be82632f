// Finds the trade and its paths.
#include "engine/analyses/replayed_trade.hpp"

#include "engine/cpu/pilot.hpp"
#include "engine/plan/plan.hpp"
#include "models/asset.hpp"

namespace lockstep {

std::size_t find_trade(const Book& book, const std::optional<std::string>& id) {
  if (!id && book.trades.size() > 1) throw JobError("id", "is required where the job has several instruments");
  std::vector<std::string_view> ids;
  for (const BookedTrade& trade : book.trades) {
    if (!id || trade.id == *id) return ids.size();
    ids.emplace_back(trade.id);
  }
  throw JobError("id", fmt::format("the job has no instrument {}{}", in_quotes(id.value_or("")),
                                   suggestion(id.value_or(""), ids)));
}

ReplayedTrade::ReplayedTrade(const Book& book, const std::optional<std::string>& id)
    : book_(book), index_(find_trade(book, id)) {}

std::vector<std::string> ReplayedTrade::asset_names() const {
  std::vector<std::string> names;
  for (const u32 asset : std::span(booked().payoff.assets).first(priced_assets()))
    names.push_back(book_.market.assets[asset].name);
  return names;
}

std::vector<std::string> ReplayedTrade::random_rates() const {
  std::vector<std::string> names;
  for (const u32 rate : std::span(booked().payoff.assets).subspan(priced_assets()))
    names.push_back(book_.market.assets[rate].name);
  return names;
}

void ReplayedTrade::check_path(u64 path) const {
  const u64 paths = booked().sampling.paths();
  if (path >= paths)
    throw JobError("path", fmt::format("the instrument has paths 0 to {}, and this is {}", paths - 1, path));
}

void ReplayedTrade::plan(Processors& processors, Progress& progress, const Rule* trained) {
  if (booked().payoff.right) {
    Run unreported;
    Usage usage = {progress, unreported};
    rule_ = trained != nullptr ? *trained : processors.find_rule(booked(), book_.market, usage);
  }
  walked_.emplace(book_, index_, booked().payoff.right ? &rule_ : nullptr, RunOptions(), RuledTrade::Purpose::watch);
  plan_ = after_pilot(walked_->plan(), processors.stages(), progress);
}

TraceRequest ReplayedTrade::request_for_values() const {
  const Code& code = *payoff().settlement.code;
  return {.settlement = {code.value, code.control == Instruction::none ? code.value : code.plain_value}};
}

// A tilt's states are each asset's shift, and then the weight.
TraceRequest ReplayedTrade::request_for_steps() const {
  TraceRequest request = request_for_values();
  request.has_draws = request.has_assets = true;
  if (const std::optional<TiltedTrade>& tilted = walked_->tilted()) {
    for (u32 asset = 0; asset < batch().asset_count(); ++asset)
      request.payoff_states.push_back(tilted->first_shift + asset);
    request.payoff_states.push_back(tilted->weight);
  }
  return request;
}

double ReplayedTrade::controlled_value(const Trace& paths, u64 path) const {
  return booked().scale() * paths.settlement.at(0, 0)[path] + 0.0;
}

double ReplayedTrade::value(const Trace& paths, u64 path) const {
  if (rule_.exercises_today) return booked().scale() * exercised_value(*booked().payoff.right, rule_);
  return is_finite(controlled_value(paths, path)) ? booked().scale() * paths.settlement.at(0, 1)[path] + 0.0 : unset;
}

std::optional<double> ReplayedTrade::weight(const Trace& paths, u64 path) const {
  if (!walked_->tilted()) return std::nullopt;
  return paths.payoff_states.at(batch().steps() - 1, batch().asset_count())[path];
}

std::optional<double> ReplayedTrade::read_step(const Trace& paths, u64 path, u32 step, double* prices) const {
  const auto spot = [&](u32 asset) { return book_.market.assets[booked().payoff.assets[asset]].spot; };
  const auto growth = [&](u32 asset) {
    const auto& [shape, first] = batch().layout.assets[asset];
    const double log_return = paths.assets.at(step, first.state)[path];
    if (!walked_->tilted()) return lockstep::growth(shape, log_return);
    return exp(log_return + paths.payoff_states.at(step, asset)[path]);
  };
  for (u32 asset = 0; asset < priced_assets(); ++asset) prices[asset] = spot(asset) * growth(asset);
  return booked().level.parts.empty() ? std::nullopt : booked().level.of(spot, growth).number();
}

double ReplayedTrade::discount(const Trace& paths, u64 path, u32 step, u32 rate) const {
  const u32 asset = priced_assets() + rate;
  const Curve& curve = book_.market.rate(book_.market.assets[booked().payoff.assets[asset]].currency);
  return exp(-curve.integral(batch().times[step]) -
             paths.assets.at(step, batch().layout.assets[asset].first.state)[path]);
}

}  // namespace lockstep
