// Defines, seasons and supplies a payoff.
#include "engine/book/trade_compiler.hpp"

#include <fmt/ranges.h>

#include "engine/book/solved_term.hpp"
#include "engine/instruments/controls.hpp"
#include "engine/instruments/instruments.hpp"
#include "engine/program/log_comparisons.hpp"
#include "engine/program/seasoning.hpp"
#include "engine/program/vanilla_form.hpp"
#include "engine/trade/exercise_method.hpp"
#include "engine/trade/tails.hpp"
#include "engine/trade/time_grid.hpp"
#include "models/common/correlation.hpp"

namespace lockstep {
namespace {

std::string ask_for(std::span<const MissingFixing> missing, const Payoff& payoff, const MarketData& market) {
  std::vector<std::string> requests;
  std::size_t names_left = limits::named_fixings;
  while (!missing.empty()) {
    const u32 asset = missing.front().asset;
    const std::size_t count = std::ranges::count(missing, asset, &MissingFixing::asset);
    std::vector<std::string> times;
    for (const MissingFixing& one : missing.first(std::clamp<std::size_t>(names_left, 1, count)))
      times.push_back(market.clock.describe(one.time));
    names_left -= std::min(names_left, times.size());
    if (times.size() < count)
      times.back() +=
          fmt::format(" and {} more up to {}", count - times.size(), market.clock.describe(missing[count - 1].time));
    requests.push_back(fmt::format("needs the fixing{1} of {0} at {2}; add {3} to market.assets.{0}.fixings",
                                   market.assets[payoff.assets[asset]].name, count == 1 ? "" : "s",
                                   fmt::join(times, ", "), count == 1 ? "it" : "them"));
    missing = missing.subspan(count);
  }
  return fmt::format("{}", fmt::join(requests, "; it also "));
}

Observed observed_in(const Terms& terms, const MarketData& market) {
  const auto of_one = [&](const auto& held) {
    if constexpr (requires { observed_by(held, market); }) {
      return observed_by(held, market);
    } else {
      return Observed();
    }
  };
  return std::visit(of_one, terms);
}

// A price with no variance may stay exactly at a level, where the rounding of logs would decide.
void compare_logs_where_random(BookedTrade& trade, const MarketData& market, Pool& pool) {
  std::vector<bool>& are_random = trade.kept.random_events;
  for (std::size_t i = 0; i < trade.payoff.events.size(); ++i) {
    Event& event = trade.payoff.events[i];
    const auto has_variance = [&](u32 asset) {
      return market.assets[asset].diffusion->variance((*event.times)[event.first]) > 0;
    };
    if (i == are_random.size()) are_random.push_back(std::ranges::all_of(trade.observed_assets(), has_variance));
    if (are_random[i] && !trade.sampling.is_single) compare_logs(event, pool);
  }
}

}  // namespace

void TradeCompiler::compile(const Trade& trade, BookedTrade& booked, const Place& place) {
  if (!record(trade, booked, place)) return;
  provide(booked, place);
  finish(booked, place);
}

bool TradeCompiler::record(const Trade& trade, BookedTrade& booked, const Place& place, bool market_is_sound) {
  if (!trade.solve) return record_as_given(trade, booked, place, market_is_sound);
  Trade solved = trade;
  place["solve"]["price"].finite(trade.solve->price);
  double* const term =
      place.faults().empty() ? solved_term(solved.terms, trade.solve->key, place["solve"]["for"]) : nullptr;
  if (term != nullptr && !booked.solved) booked.solved = {*term, 0};
  if (term != nullptr) *term = booked.solved->value;
  return record_as_given(solved, booked, place, market_is_sound);
}

bool TradeCompiler::record_as_given(const Trade& trade, BookedTrade& booked, const Place& place, bool market_is_sound) {
  const MarketData& market = book_.market;
  const TradeUnderlying underlying = check_underlying(trade, observed_in(trade.terms, market), market, place);
  booked.measure = underlying.measure;
  if (booked.replication) booked.replication = std::make_shared<Replication>();
  // Controls, lattices and hedges take each asset's distribution from its own data.
  const bool is_plain = !booked.measure.is_linked && underlying.level.is_plain();
  const auto start = std::visit([](const auto& terms) { return start_of(terms); }, trade.terms);
  TermSheet sheet(place, schedules_, {market, underlying}, booked, start, market_is_sound);
  if (trade.conversion && !underlying.has_foreign_price)
    sheet.warn(place["conversion"], "has no effect, since it reads no asset's price in another currency");
  PayoffBuilder builder(book_.pool, underlying.paths, underlying.level);
  if (const std::optional<ShortRate> rate = sheet.short_rate(sheet.currency())) builder.discount_with(*rate);
  builder.correlate_with([&](u32 a, u32 b) {
    const Series factor = market_cache_.correlation(underlying.paths);
    return factor != nullptr ? correlation_between(a, b, *factor) : 0;  // without one, the trade fails below
  });
  if (booked.sampling.control_variate && is_plain)
    builder.control_with([&] { return make_control(sheet, market_cache_, builder); });
  const auto define_one = [&](const auto& terms) {
    define(terms, sheet, builder);
    if constexpr (requires { terms.expiry; }) {
      sheet.mark([&](Landmarks& marks) {
        if (const std::optional<Time> expiry = terms.expiry)
          marks.add_dates("expiry", {market.clock.years(*expiry, place)});
      });
    }
  };
  std::visit(define_one, trade.terms);

  booked.warnings.insert(booked.warnings.end(), sheet.warnings().begin(), sheet.warnings().end());
  Payoff& payoff = booked.payoff = std::move(builder).finish();
  payoff.origin = market.clock.origin();
  payoff.is_scripted = std::holds_alternative<Script>(trade.terms);
  if (payoff.status == Payoff::Status::expired) return false;
  if (payoff.is_scripted) recognise_vanilla(payoff, underlying.level, book_.pool);
  if (payoff.right && !is_plain) payoff.right->vanilla.reset();

  const auto asset = [&](u32 i) -> const AssetData& { return market.assets[payoff.assets[i]]; };
  bool lacks_fixing = false;
  const History history = [&](u32 i, double time, bool is_start) {
    if (market.should_have_fixing(time) && !value_on(asset(i).fixings, time) && !std::exchange(lacks_fixing, true)) {
      booked.warnings.push_back(fmt::format("{} has no fixing at {}, so the job's own spot stands in for it",
                                            asset(i).name, market.clock.describe(time)));
    }
    return asset(i).observation(time, is_start);
  };
  const std::vector<MissingFixing> missing =
      season(payoff, history, sheet.discounting(), book_.pool, booked.kept.ties, booked.kept.offer_taken);
  if (!missing.empty()) {
    place.fail("{}", ask_for(missing, payoff, market));
  } else if (payoff.status == Payoff::Status::simulated) {
    booked.level = underlying.level;
    return true;
  } else if (!is_finite(payoff.certain_value)) {
    place.fail("{}", payoff.cause(payoff.certain_fault));
  }
  return false;
}

void TradeCompiler::finish(BookedTrade& booked, const Place& place) const {
  const MarketData& market = book_.market;
  if (booked.payoff.right && place.faults().empty()) check_right(booked, market, place);
  if (awaits_fit(booked, market)) return;
  const bool has_checked_steps = booked.kept.grid_market != nullptr && booked.step_form == StepForm::usual;
  if (place.faults().empty() && !has_checked_steps)
    check_path_size(booked.payoff, TimeGrid(booked, market), market, place);
  if (place.faults().empty() && !booked.kept.has_tails) check_tails(booked, place);
  if (place.faults().empty()) compare_logs_where_random(booked, market, book_.pool);
}

void TradeCompiler::check_tails(BookedTrade& booked, const Place& place) const {
  booked.tails = find_tails(booked, book_.market);
  if (booked.payoff.right) return;  // until it has its rule
  if (const std::string fault = tail_fault(booked, book_.market); !fault.empty()) place.fail("{}", fault);
  if (booked.tails.is_tilted && booked.sampling.is_single)
    booked.warnings.emplace_back("priced in double precision: the weights of its paths are beyond a float's range");
}

}  // namespace lockstep
