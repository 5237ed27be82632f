// A regression's rows are its basis, what is realised, and whether that lies below or above the regime's bounds.
#include "engine/exposure/date_regression.hpp"

namespace lockstep {
namespace {

constexpr int most_flags = 2;

// In units. A value stays so far within its bounds, so that a trade that can only pay keeps its sign.
constexpr double bound_margin = 1e-9;

PathOnDate<PilotRow> paths_where(const PathOnDate<PilotRow>& pilot, const PilotRow& row, double threshold,
                                 bool is_above) {
  std::vector<u32> kept;
  kept.reserve(row.size());
  for (u32 path = 0; path < row.size(); ++path) {
    if ((row[path] > threshold) == is_above) kept.push_back(path);
  }
  if (kept.size() == row.size()) return pilot;
  const auto of_kept = [&](const PilotRow& all) {
    PilotRow some(kept.size());
    std::ranges::transform(kept, some.begin(), [&](u32 path) { return all[path]; });
    return some;
  };
  PathOnDate<PilotRow> part = {{}, of_kept(pilot.is_over), of_kept(pilot.realised), {}, {}};
  std::ranges::transform(pilot.features, std::back_inserter(part.features), of_kept);
  return part;
}

// Between its values, if it has just two.
std::optional<double> flag_threshold(const PilotRow& row) {
  const auto other = std::ranges::find_if(row, [&](double value) { return value != row.front(); });
  if (other == row.end() || !is_finite(row.front() + *other)) return std::nullopt;
  const bool is_flag =
      std::all_of(other, row.end(), [&](double value) { return value == row.front() || value == *other; });
  return is_flag ? std::optional((row.front() + *other) / 2) : std::nullopt;
}

// An extreme that several paths share is likely to be a floor or a cap. `side` is -1 for the lowest.
double likely_bound(const PilotRow& realised, double extreme, double side) {
  if (std::ranges::count(realised, extreme) > 1) return extreme;
  return side * extreme <= 0 ? 0 : side * infinity();
}

}  // namespace

DateRegression::DateRegression(const PathOnDate<PilotRow>& pilot, bool can_be_over, double training_paths)
    : paths_per_pilot_path_(training_paths / static_cast<double>(pilot.realised.size())) {
  const PathOnDate<PilotRow> running = paths_where(pilot, pilot.is_running, 0.5, true);
  if (!can_be_over) {
    divide(running, {}, most_flags);
    return;
  }
  divide(paths_where(running, running.is_over, 0.5, false), {{std::nullopt, 0.5, false}}, most_flags);
  add_regime(paths_where(running, running.is_over, 0.5, true), {{std::nullopt, 0.5, true}});
}

void DateRegression::divide(const PathOnDate<PilotRow>& pilot, const std::vector<Split>& splits, int flags_left) {
  for (std::size_t feature = 0; feature < pilot.features.size() && flags_left > 0 && pilot.realised.size() > 2;
       ++feature) {
    const std::optional<double> threshold = flag_threshold(pilot.features[feature]);
    if (!threshold) continue;
    for (const bool is_above : {false, true}) {
      std::vector<Split> own = splits;
      own.push_back({feature, *threshold, is_above});
      divide(paths_where(pilot, pilot.features[feature], *threshold, is_above), own, flags_left - 1);
    }
    return;
  }
  add_regime(pilot, splits);
}

void DateRegression::add_regime(const PathOnDate<PilotRow>& pilot, std::vector<Split> splits) {
  Regime& regime = regimes_.emplace_back(Regime{std::move(splits)});
  const PilotRow& realised = pilot.realised;
  if (realised.empty()) return;
  const auto [lowest, highest] = std::ranges::minmax(realised);
  if (const double size = max(-lowest, highest); size > 1e-100 && is_finite(size)) regime.unit = size;
  regime.lowest = likely_bound(realised, lowest, -1);
  regime.highest = likely_bound(realised, highest, 1);
  // Without a flag to explain it, a constant may only mean that the trade seldom pays.
  const bool is_settled =
      lowest == highest && !regime.splits.empty() && (regime.splits.back().feature || regime.splits.back().is_above);
  if (!is_settled)
    regime.basis = SplineBasis(pilot.features, realised, paths_per_pilot_path_ * static_cast<double>(realised.size()));
}

Expr DateRegression::Regime::holds(const PathOnDate<Expr>& path) const {
  Expr all = path.is_running;
  for (const auto& [feature, threshold, is_above] : splits) {
    const Expr exceeds = feature ? path.features[*feature] > threshold : path.is_over;
    all = all && (is_above ? exceeds : !exceeds);
  }
  return all;
}

u32 DateRegression::sum_count(std::size_t regime) const {
  return RowProducts::words(regimes_[regime].basis.size() + 2);
}

std::optional<std::size_t> DateRegression::first_unseen() const {
  std::optional<std::size_t> first;
  for (const Regime& regime : regimes_) {
    if (const std::optional<std::size_t> own = regime.basis.first_unseen())
      first = std::min(*own, first.value_or(*own));
  }
  return first;
}

std::vector<Expr> DateRegression::rows(std::size_t regime, const PathOnDate<Expr>& path) const {
  const Regime& own = regimes_[regime];
  const Expr factor = own.holds(path) && sqrt(path.weight);
  const double slack = bound_margin * own.unit;
  std::vector<Expr> rows = own.basis.at(path.features);
  const Expr is_below = path.realised < own.lowest - slack;
  rows.insert(rows.end(), {factor && path.realised * (1 / own.unit), is_below, path.realised > own.highest + slack});
  for (Expr& row : rows) row = factor.number() == 1.0 ? row : factor * row;
  return rows;
}

FitSquares DateRegression::fit(std::size_t regime, std::span<const i64> sums, std::span<const PilotRow> pilot) {
  Regime& own = regimes_[regime];
  const u32 target = own.basis.size();
  const RowProducts products = {sums, target + 2};
  if (products.of(0, target + 1) != 0) own.lowest = -infinity();
  if (products.of(0, target + 2) != 0) own.highest = infinity();
  const auto [errors, values] = own.fit.emplace(products, own.basis.layers(), pilot, paths_per_pilot_path_).squares;
  return {errors * own.unit * own.unit, values * own.unit * own.unit};
}

std::vector<Expr> DateRegression::Regime::functions(const PathOnDate<Expr>& path) const {
  return fit->weights.size() > 1 ? basis.at(path.features) : std::vector<Expr>{1};
}

Expr DateRegression::Regime::weighed(std::span<const double> weights, std::span<const Expr> functions) const {
  Expr sum = weights.front() * unit;
  for (std::size_t i = 1; i < weights.size(); ++i) sum += weights[i] * unit * functions[i];
  return sum;
}

Expr DateRegression::Regime::bounded(Expr fitted) const {
  if (fitted.number()) return fitted;
  const double margin = min(bound_margin * unit, (highest - lowest) / 2);
  if (is_finite(lowest)) fitted = max(fitted, lowest + margin);
  return is_finite(highest) ? min(fitted, highest - margin) : fitted;
}

Expr DateRegression::value(const PathOnDate<Expr>& path) const {
  Expr value = 0;
  for (const Regime& regime : regimes_) {
    const Expr fitted = regime.bounded(regime.weighed(regime.fit->weights, regime.functions(path)));
    if (fitted.number() != 0.0) value = select(regime.holds(path), fitted, value);
  }
  return value;
}

std::vector<Expr> DateRegression::refit_moves(const PathOnDate<Expr>& path) const {
  std::vector<Expr> moves(refits, 0);
  for (const Regime& regime : regimes_) {
    const std::vector<Expr> functions = regime.functions(path);
    const Expr fitted = regime.weighed(regime.fit->weights, functions);
    const Expr value = regime.bounded(fitted);
    const Expr holds = regime.holds(path);
    for (u32 refit = 0; refit < refits; ++refit) {
      const Expr move = regime.bounded(fitted + regime.weighed(regime.fit->moves.at(refit), functions)) - value;
      if (move.number() != 0.0) moves[refit] = select(holds, move, moves[refit]);
    }
  }
  return moves;
}

}  // namespace lockstep
