// The paths give the adjoints of a batch's numbers. Those numbers are differenced by each quote on the host, so curves,
// the fit of smiles and correlation factors need no derivative code of their own.
#include "engine/greeks/swept_trade.hpp"

#include "engine/greeks/risk_spots.hpp"
#include "engine/run/walked_trade.hpp"

namespace lockstep {
namespace {

// A correlation factor with a smaller pivot has no derivative to speak of.
constexpr double least_pivot = 1e-3;

bool is_singular(const BookedTrade& trade) {
  for (std::size_t i = 0; i < trade.payoff.assets.size(); ++i) {
    if ((*trade.correlation)[i * (i + 3) / 2] < least_pivot) return true;
  }
  return false;
}

}  // namespace

SweptTrade::SweptTrade(const GreekTrades& greek_trades, std::size_t index, MarketInputs& market_inputs)
    : greek_trades_(greek_trades),
      index_(index),
      market_inputs_(market_inputs),
      failure_(greek_trades.fault_of(index)) {
  if (!failure_.empty()) return;
  book_ = greek_trades.shifted({&index, 1}, {}, RunKey::Kind::sweep);
  if (trade().payoff.status == Payoff::Status::simulated) plan_paths();
  if (!failure_.empty()) return;
  list_first_order();
  if (greek_trades.wants_inputs(index)) list_inputs();
  found_.resize(inputs_.size());
  if (greek_trades.partials_of(index) != nullptr) partials_.resize(inputs_.size());
}

RunOptions SweptTrade::options() const {
  RunOptions options = greek_trades_.options(index_, RunKey::Kind::sweep);
  options.sweep_unit = greek_trades_.profile_of(index_).typical_value;
  return options;
}

void SweptTrade::plan_paths() {
  const Batch& batch = plan_.emplace(plan_group({{{0}}}, *book_, greek_trades_.rule_of(index_), options())).batch();
  const u64 tape = batch.sweep->layout.tape_bytes(batch.steps()) * batch.sample_paths;
  const u64 sums = sum_bytes();
  if (tape <= limits::tape_bytes && sums <= limits::sweep_bytes) return;
  fail(fmt::format("a path's tape may take {} KiB and the sums {} MiB, and these would take {} and {}",
                   limits::tape_bytes / 1024, limits::sweep_bytes / limits::mebibyte, tape / 1024,
                   sums / limits::mebibyte));
}

void SweptTrade::list_first_order() {
  const auto add = [&](Greek greek, u32 which) {
    if (greek_trades_.is_swept(greek, index_)) inputs_.push_back(&market_inputs_.first_order(greek, which));
  };
  for (const RiskSpot& spot : risk_spots(trade(), book_->market)) {
    if (spot.can_be_swept()) add(Greek::delta, spot.asset);
  }
  for (const u32 asset : trade().market_assets()) add(Greek::vega, asset);
  for (const u32 currency : currencies_of(trade(), book_->market)) add(Greek::rho, currency);
}

void SweptTrade::list_inputs() {
  for (const u32 currency : currencies_of(trade(), book_->market)) {
    for (const Input& input : market_inputs_.rates(currency)) inputs_.push_back(&input);
  }
  const Payoff& payoff = trade().payoff;
  if (payoff.is_at_a_level && payoff.events.empty()) {
    warnings_.emplace_back("inputs leaves out the spots, since the value may have a step at them");
    return;
  }
  for (const u32 asset : trade().market_assets()) {
    const AssetData& data = greek_trades_.book().market.assets[asset];
    std::vector<BumpedInput> bumped;
    if (plan_) bumped = bumped_inputs(data, payoff.last_time());
    for (const Input& input : market_inputs_.of_asset(asset)) {
      if (trade().reporting.power_of(asset) != 0 && input.place == spot_place(data.name)) continue;  // it is bumped
      if (std::ranges::find(bumped, input.place, &BumpedInput::place) == bumped.end()) inputs_.push_back(&input);
    }
  }
  if (!plan_) return;
  if (is_singular(trade())) {
    warnings_.emplace_back("inputs leaves out the correlations, since their matrix is singular");
    return;
  }
  for (std::size_t i = 0; i < payoff.assets.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Input* input = &market_inputs_.correlation(payoff.assets[j], payoff.assets[i]);
      if (input != inputs_.back()) inputs_.push_back(input);  // one number may be that of all pairs
    }
    for (const FxLeg leg : trade().measure.route_of(book_->market.assets[payoff.assets[i]], book_->market)) {
      if (position_of(leg.pair) == payoff.assets.size())
        inputs_.push_back(&market_inputs_.correlation(leg.pair, payoff.assets[i]));
    }
  }
}

Valuation SweptTrade::valuation() const {
  Valuation valuation = greek_trades_.valuation(*book_, {&index_, 1}, RunKey::Kind::sweep);
  valuation.options.front() = options();
  return valuation;
}

void SweptTrade::share_fitted_slopes(const InParallel& in_parallel) const {
  for (const u32 asset : trade().payoff.assets) {
    if (book_->market.assets[asset].fit) market_inputs_.table_slopes(asset, in_parallel);
  }
}

void SweptTrade::take_sums(const TradeValue& swept, const InParallel& in_parallel) {
  if (!swept.fault.empty()) return fail(swept.fault);
  if (swept.counters[0] != 0) return fail("on some path a derivative is too large or is not a number");
  std::vector<const TableSlopes*> slopes;
  for (const u32 asset : trade().payoff.assets) slopes.push_back(market_inputs_.table_slopes(asset, in_parallel));
  adjoints_.emplace(plan_->batch(), slopes, swept.counters, in_parallel);
  InputPartials* const partials = greek_trades_.partials_of(index_);
  for (u32 i = 0; partials != nullptr && i < slopes.size(); ++i)
    partials->by_knots[trade().payoff.assets[i]] = adjoints_->by_knots(i);
}

u32 SweptTrade::position_of(u32 asset) const { return position_among(trade().payoff.assets, asset); }

void SweptTrade::keep(std::size_t input, const std::optional<LinearCombination>& derivative) {
  const Input& own = *inputs_[input];
  if (!derivative && !own.is_always_listed) return;
  const Figure figure = derivative.value_or(LinearCombination()).times(trade().scale());
  found_[input] = {own.greek, own.place, figure.value, figure.std_error};
  if (derivative && !partials_.empty()) partials_[input] = *derivative;
}

void SweptTrade::differentiate(std::size_t input, const Book& perturbed, std::size_t position) {
  const BookedTrade& moved = perturbed.trades[position];
  const double step = inputs_[input]->step;
  if (!moved.faults.empty() || moved.payoff.status != trade().payoff.status) return keep(input, {});
  if (!adjoints_) {
    const double change = moved.payoff.certain_value - trade().payoff.certain_value;
    LinearCombination combination;
    combination.add(1 / step, change, 0, {});
    return keep(input, change != 0 ? std::optional(combination) : std::nullopt);
  }
  const WalkedTrade walked(perturbed, position, greek_trades_.rule_of(index_),
                           greek_trades_.options(index_, RunKey::Kind::sweep));
  const Plan plan = walked.plan();
  if (plan.batch().step_numbers.size() != plan_->batch().step_numbers.size()) return keep(input, {});
  std::vector<const Diffusion*> models;
  models.reserve(moved.payoff.assets.size());
  for (const u32 asset : moved.payoff.assets) models.push_back(&*perturbed.market.assets[asset].diffusion);
  keep(input, adjoints_->along(plan.batch(), models, step));
}

void SweptTrade::differentiate(std::size_t input, const AssetData& perturbed) {
  const Input& own = *inputs_[input];
  if (adjoints_ && perturbed.faults.empty())
    keep(input, adjoints_->along_tables(position_of(*own.asset), *perturbed.diffusion, own.step));
}

void SweptTrade::differentiate(std::size_t input) {
  const Input& own = *inputs_[input];
  if (adjoints_) keep(input, adjoints_->by_parameter(position_of(*own.asset), *own.role.path_adjoint));
}

void SweptTrade::add_to_row() const {
  Row& row = greek_trades_.row_of(index_);
  row.warnings.insert(row.warnings.end(), warnings_.begin(), warnings_.end());
  InputPartials* const partials = greek_trades_.partials_of(index_);
  InputPartials::ByPlace swept;
  for (std::size_t i = 0; i < found_.size(); ++i) {
    const std::optional<Sensitivity>& found = found_[i];
    if (found && partials != nullptr) swept.emplace_back(found->input, partials_[i]);
    if (found && partials == nullptr) row.greeks.push_back(*found);
  }
  if (partials != nullptr) partials->by_place.insert(partials->by_place.begin(), swept.begin(), swept.end());
}

}  // namespace lockstep
