// Quantities and warnings.
#include "engine/analyses/rows.hpp"

#include <algorithm>
#include <utility>

#include "engine/run/tolerance.hpp"

namespace lockstep {
namespace {

constexpr double doubtful_exercise = 0.01;

// All that it had to pay, it has paid on the way to today.
bool has_ended_on_the_way(const Payoff& payoff) {
  return payoff.origin != 0 && payoff.status == Payoff::Status::certain &&
         std::ranges::all_of(payoff.owed, is_past, &TimedValue::time) &&
         (payoff.may_end_early || is_past(payoff.settlement.times->front()));
}

// `mean` includes what has been paid on the way.
void set_price(Row& row, const BookedTrade& trade, double mean, double error) {
  if (trade.payoff.origin != 0) {
    const double paid = trade.payoff.paid_on_the_way();
    row.paid = trade.scale() * paid + 0.0;
    mean = row.status == Status::expired ? 0 : mean - paid;
  }
  row.price = trade.scale() * mean + 0.0;  // never -0
  row.std_error = abs(trade.scale()) * error;
  row.currency = trade.reporting.currency;
  if (!row.currency.empty()) row.local_price = trade.quantity * mean + 0.0;
  if (!is_finite(row.price) || !is_finite(row.std_error)) row = failed_row(trade, "price times quantity overflows");
}

void describe_run(Row& row, const BookedTrade& trade, const MarketData& market, const Estimate& estimate) {
  const Sampling& sampling = trade.sampling;
  const u64 samples = estimate.samples * sampling.replicates;
  row.paths = samples * sampling.sample_paths;
  row.replicates = sampling.replicates > 1 ? sampling.replicates : 0;
  const auto warn = [&](std::string text) { row.warnings.push_back(std::move(text)); };
  if (is_random(trade, market)) {
    if (estimate.paid < fewest_paid) {
      warn(fmt::format("{} of {} {} paid, too few to trust the price or its error; use more paths", estimate.paid,
                       samples, sampling.sample_paths == 1 ? "paths" : "antithetic pairs"));
    } else if (estimate.is_controlled && !estimate.varies && trade.payoff.right) {
      // It is never exercised early, and so is the European.
    } else if (estimate.is_controlled && !estimate.is_settled) {
      warn("the payoff strays from its control on few paths or none, so the error may hide a rare outcome");
    } else if (!estimate.varies || estimate.error == 0) {
      warn(fmt::format("every {} came to the same value, so the error of 0 may hide a rare outcome",
                       estimate.varies ? "replicate" : "path"));
    }
    if (sampling.control_variate && !estimate.is_controlled) {
      warn("priced without a control variate: none has both an exact mean and a close tie to this payoff");
    }
  }
  if (trade.rounding > estimate.error / 2 && !trade.tails.is_tilted) {
    warn(fmt::format("the rounding of single precision may move the price by {:.1g}, which the error leaves out",
                     abs(trade.scale()) * trade.rounding));
  }
  if (sampling.tolerance > 0 && !meets_tolerance(trade, market, estimate)) {
    warn(fmt::format("the cap of {} paths was reached before {}", row.paths,
                     abs(trade.scale()) * estimate.error > sampling.tolerance
                         ? "the error fell to the tolerance"
                         : "the error could be trusted to meet the tolerance"));
  }
}

void list_chances(Row& row, const BookedTrade& trade, const MarketData& market, const TradeValue& trade_value) {
  const Payoff& payoff = trade.payoff;
  const auto add = [&](double time, double chance) { row.exercise.push_back({time, market.clock.date(time), chance}); };
  if (payoff.right && payoff.right->includes_today()) add(0, trade_value.rule->exercises_today ? 1 : 0);
  const Series times = payoff.outcome ? payoff.outcome->times : (payoff.right ? payoff.right->dates : nullptr);
  for (std::size_t i = 0; times != nullptr && i < times->size(); ++i) {
    if (!is_future((*times)[i])) continue;
    add((*times)[i], trade_value.is_simulated
                         ? static_cast<double>(trade_value.counters[i + 1]) / static_cast<double>(row.paths)
                         : 0);
  }
}

// A party can always end it today instead of following the rule.
double unit_price(const BookedTrade& trade, const TradeValue& trade_value) {
  const std::optional<ExerciseRight>& right = trade.payoff.right;
  return right ? right->value_today(trade_value.estimate.mean) : trade_value.estimate.mean;
}

// A rule favours the other party, so under an issuer's right the price is itself the upper bound.
void add_bounds(Row& row, const BookedTrade& trade, const TradeValue& trade_value) {
  if (trade_value.rule && !trade_value.gap)
    return row.warnings.push_back(fmt::format("upper_bound is left out, since {}", memory_fault));
  const Figure gap = trade_value.gap.value_or(Figure());
  const Party party = trade.payoff.right ? trade.payoff.right->party() : Party::holder;
  const double error = sqrt(trade_value.estimate.error * trade_value.estimate.error + gap.std_error * gap.std_error);
  row.upper_bound = {row.price + sign(party) * trade.scale() * gap.value, abs(trade.scale()) * error};
  if (party == Party::issuer) row.lower_bound = std::exchange(row.upper_bound, Figure{row.price, row.std_error});
}

}  // namespace

Row failed_row(const BookedTrade& trade, std::string cause) {
  return {.id = trade.id, .status = Status::error, .faults = {trade.fault(std::move(cause))}};
}

Row start_row(const BookedTrade& trade) {
  if (!trade.faults.empty()) return {.id = trade.id, .status = Status::error, .faults = trade.faults};
  if (trade.payoff.status == Payoff::Status::expired || has_ended_on_the_way(trade.payoff)) {
    Row row = {.id = trade.id, .status = Status::expired};
    set_price(row, trade, 0, 0);
    return row;
  }
  Row row = {
      .id = trade.id, .paths = trade.sampling.tolerance > 0 ? 0 : trade.sampling.paths(), .warnings = trade.warnings};
  if (trade.payoff.status == Payoff::Status::certain) set_price(row, trade, trade.payoff.certain_value, 0);
  return row;
}

Row make_row(const BookedTrade& trade, const MarketData& market, const TradeValue& trade_value) {
  Row row = start_row(trade);
  if (row.status != Status::ok) return row;
  if (trade.payoff.status == Payoff::Status::simulated) {
    if (!trade_value.fault.empty()) return failed_row(trade, trade_value.fault);
    if (trade_value.is_simulated) describe_run(row, trade, market, trade_value.estimate);
    list_chances(row, trade, market, trade_value);
    set_price(row, trade, unit_price(trade, trade_value), trade_value.estimate.error);
  }
  if (trade.sampling.upper_bound && row.status == Status::ok) add_bounds(row, trade, trade_value);
  return row;
}

ValueChange change_between(const PricedTrade& from, const PricedTrade& to) {
  LinearCombination of_one;
  of_one.add(to.trade.reporting.fx_rate(), to.value);
  of_one.add(-from.trade.reporting.fx_rate(), from.value);
  const double value = to.row.price + to.row.paid.value_or(0) - (from.row.price + from.row.paid.value_or(0));
  ValueChange change = {{value, of_one.times(to.trade.quantity).std_error}};
  change.noise.add(to.trade.quantity, of_one);
  return change;
}

std::string doubt_about_passed_exercise(const PricedTrade& today, const BookedTrade& later) {
  const std::optional<ExerciseRight>& right = later.payoff.right;
  if (right && right->includes_today()) return "";
  const auto is_passed = [&](double time) { return is_past(time + later.payoff.origin); };
  const std::optional<double>& certain = today.trade.payoff.certain_exercise;
  double chance = certain && is_passed(*certain) ? 1 : 0;
  const std::vector<Chance>& dates = today.row.exercise;
  for (std::size_t i = 0; today.trade.payoff.right && i + 1 < dates.size(); ++i)
    chance += is_passed(dates[i].time) ? dates[i].probability : 0;
  if (chance < doubtful_exercise) return "";
  return fmt::format(
      "it is taken to go on past dates on which it would be exercised or called with a chance of {:.0f}%",
      100 * chance);
}

}  // namespace lockstep
