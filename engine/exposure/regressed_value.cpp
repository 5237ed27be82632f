// The pilot designs each date's regression, a backend sums its products, and the fits are then written into calls.
#include "engine/exposure/regressed_value.hpp"

namespace lockstep {
namespace {

// The sums start with those of a regression that counts the paths, and those of them that have no value.
constexpr u32 counting_row = 1;

}  // namespace

RegressedValue::RegressedValue(const BookedTrade& trade, const TradeWalk& walk, const TimedProgram& calls,
                               const SetContext& set, const Pilot& pilot)
    : trade_(trade), walk_(walk), calls_(calls), set_(set), pilot_(pilot), features_(trade, walk, calls, set) {
  if (!trade.payoff.right) ending_ = find_ending(std::array{&trade.payoff});
  run_pilot();
}

void RegressedValue::add_first_walk(PanelProgram& program) const {
  program.calls.insert(program.calls.end(), calls_.program.calls.begin(), calls_.program.calls.end());
  PathPoint end(set_, walk_.payoff().last_time());
  end[walk_.finally_fixed()] = end[walk_.fixed()];
  end[walk_.final_log_density()] =
      trade_.measure.currency != set_.currency() ? end.log_density(trade_.measure.currency) : 0;
  end.add_to(program);
}

PathOnDate<Expr> RegressedValue::observe(std::size_t valuation, PathPoint& now) const {
  const u32 currency = trade_.measure.currency;
  const Expr growth = times(1 / walk_.discounting().discount(now.time()), exp(now.interest_surprise(currency)));
  Expr is_over = 1;
  for (const auto [state, low, high] : ending_) is_over = is_over && within(now[state], low, high);
  return {.is_running = walk_.stop() ? !now[*walk_.stop()] : 1,
          .is_over = is_over,
          .realised = (now[walk_.finally_fixed()] - now[walk_.fixed()]) * growth,
          .weight = currency != set_.currency() ? exp(now[walk_.final_log_density()] - now.log_density(currency)) : 1,
          .features = features_.observe(valuation, now)};
}

void RegressedValue::run_pilot() {
  PanelProgram program = calls_.without_calls();
  add_first_walk(program);
  Pool codes;
  const SetContext passing = {set_.market, set_.joint, set_.paths, codes, set_.unit};
  calls_.interleave(program, std::span(set_.joint.valuations).first(features_.valuation_count()),
                    [&](std::size_t valuation) {
                      PathPoint now(passing, set_.joint.valuations[valuation]);
                      const PathOnDate<Expr> path = observe(valuation, now);
                      for (const Expr& row : {path.is_running, path.is_over, path.realised}) now.output(row);
                      for (const Expr& feature : path.features) now.output(feature);
                      now.add_to(program);
                    });
  const auto paths = static_cast<double>(2 * set_.paths.training_batch()->chunking.samples);
  Pilot::Run run(pilot_, program.states);
  for (const PanelCall& call : program.calls) {
    std::vector<PilotRow> rows = run.outputs_of(program, call);
    if (rows.empty()) continue;
    PathOnDate<PilotRow> seen = {std::move(rows[0]), std::move(rows[1]), std::move(rows[2]), {}, {}};
    std::move(rows.begin() + 3, rows.end(), std::back_inserter(seen.features));
    const std::size_t essential = features_.essential_count(dates_.size());
    const DateRegression& date = dates_.emplace_back(seen, !ending_.empty(), paths);
    misses_states_ = misses_states_ || date.first_unseen().value_or(essential) < essential;
  }
}

u32 RegressedValue::sum_count() const {
  u32 count = RowProducts::words(counting_row);
  for (const DateRegression& date : dates_) {
    for (std::size_t regime = 0; regime < date.regime_count(); ++regime) count += date.sum_count(regime);
  }
  return count;
}

PanelProgram RegressedValue::training_program(u32 first_sum) const {
  PanelProgram program = calls_.without_calls();
  add_first_walk(program);
  const auto regress = [&](PathPoint& now, const std::vector<Expr>& rows) {
    for (const Expr& row : rows) now.output(row);
    now.add_to(program, PanelCall::Kind::regress, first_sum);
    first_sum += RowProducts::words(static_cast<u32>(rows.size() - 1));
  };
  PathPoint end(set_, walk_.payoff().last_time());
  regress(end, {1, !finite(end[walk_.fixed()])});
  calls_.interleave(program, std::span(set_.joint.valuations).first(dates_.size()), [&](std::size_t valuation) {
    for (std::size_t regime = 0; regime < dates_[valuation].regime_count(); ++regime) {
      PathPoint now(set_, set_.joint.valuations[valuation]);
      regress(now, dates_[valuation].rows(regime, observe(valuation, now)));
    }
  });
  return program;
}

std::optional<ValueFit> RegressedValue::fit(const PanelProgram& training, std::span<const i64> sums) {
  Pilot::Run run(pilot_, training.states);
  auto call = training.calls.begin();
  const auto next_regression = [&] {
    std::vector<PilotRow> rows;
    while (rows.empty()) rows = run.outputs_of(training, *call++);
    return std::pair(sums.subspan(call[-1].first_target), std::move(rows));
  };
  const RowProducts counts = {next_regression().first, counting_row};
  if (counts.of(0, counting_row) != 0) return std::nullopt;
  ValueFit worst;
  double size = 0;
  for (std::size_t valuation = 0; valuation < dates_.size(); ++valuation) {
    FitSquares squares;
    for (std::size_t regime = 0; regime < dates_[valuation].regime_count(); ++regime) {
      const auto [products, rows] = next_regression();
      const auto [errors, values] = dates_[valuation].fit(regime, products, rows);
      squares = {squares.errors + errors, squares.values + values};
    }
    size = max(size, sqrt(squares.values / counts.of(0, 0)));
    if (const double error = sqrt(squares.errors / counts.of(0, 0)); error > worst.error)
      worst = {.error = error, .time = set_.joint.valuations[valuation]};
  }
  worst.share = worst.error > 0 ? worst.error / max(size, worst.error) : 0;
  return worst;
}

RegressedValue::Fitted RegressedValue::at(std::size_t valuation, PathPoint& now) const {
  const PathOnDate<Expr> path = observe(valuation, now);
  const Expr value = dates_[valuation].value(path);
  return {value, times(path.weight, path.realised - value)};
}

std::vector<Expr> RegressedValue::refit_moves(std::size_t valuation, PathPoint& now) const {
  return dates_[valuation].refit_moves(observe(valuation, now));
}

}  // namespace lockstep
