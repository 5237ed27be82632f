// A spline in the level, and low powers of the rest, alone and times the level.
#include "engine/exercise/payoff_features.hpp"

#include "engine/plan/regression.hpp"
#include "engine/program/replay.hpp"
#include "models/hull_white/step.hpp"

namespace lockstep {

void PayoffFeatures::add_own_features(const PathState& path, std::vector<Expr>& features) const {
  if (const std::optional<Formula>& formula = set().formula) {
    const auto input = [&](Op op, u32 asset) -> Expr {
      const double spot = market().asset(asset).spot;
      if (op == Op::spot || op == Op::log_spot) return op == Op::spot ? spot : log(spot);
      return op == Op::growth ? path.growth(asset) : log(path.growth(asset));
    };
    features.push_back(value_of(payoff().events[formula->event], formula->instruction, input));
  }
  for (const u32 asset : set().assets)
    features.push_back(market().asset(asset).is_rate() ? path.model_state({asset, rate_excess}) : path.growth(asset));
  for (const DecisiveState& decisive : set().states) features.push_back(path.payoff_state(decisive.state));
  const Expr paid = path.payoff_state(right().paid);
  features.push_back(right().least ? path.payoff_state(*right().least) - paid
                                   : paid - path.payoff_state(*right().most));
  // The interest that a path has earned so far scales all that is at stake, and must not sway a decision.
  const std::optional<Expr> account =
      set().has_numeraire ? std::optional(path.growth(payoff().numeraire->asset)) : std::nullopt;
  if (account) features.back() *= *account;
  if (right().is_two_sided()) features.push_back(path.payoff_state(*right().most) - paid);
  if (account) features.push_back(*account);
}

ExerciseValues PayoffFeatures::exercise_values(const std::vector<Expr>& features, const DateScales& rule,
                                               const OnDate& /*on_date*/) const {
  const FeatureSet& seen = set();
  ExerciseValues path;
  path.gain = features[seen.scaled() - 1];
  if (right().is_two_sided()) path.call = features[seen.scaled()];
  path.floor = rule.floor;
  path.unit = rule.unit;
  // A bump of the curves makes other paths worth exercising, so the fit must hold on those too.
  path.fits_any_offer = !seen.fits_gain;
  if (seen.has_numeraire) {
    const Expr discount = 1 / features[seen.scaled() + seen.unscaled - 1];
    path.gain *= discount;
    path.unit *= discount;
  }

  std::vector<Expr> u = rule.standardised(features);
  const Expr gain = u.back();
  u.pop_back();
  // Without an underlying, the variance comes before what stands in for the level.
  if (seen.levels == 0 && seen.has_variance) std::swap(u[0], u[1]);
  const Expr level = u[0];
  const std::span others = std::span(u).subspan(1);
  const auto is_stepped = [&](std::size_t other) {
    const std::size_t first_state = others.size() - seen.states.size();
    return other >= first_state && seen.states[other - first_state].is_stepped;
  };
  const auto above = [&](double knot) {
    const Expr excess = max(level - Expr::literal(knot), 0);
    return excess * excess;
  };

  // The functions that matter most come first, since the last are left out.
  std::vector<Expr>& basis = path.basis = {1, level, level * level, seen.fits_gain ? gain : level * level * level};
  const auto add = [&](std::initializer_list<Expr> more) { basis.insert(basis.end(), more); };
  for (const Expr& other : others) add({other});
  add({above(0), above(-0.75), above(0.75)});
  for (const Expr& other : others) add({other * level});
  if (seen.levels > 1 && market().is_rainbow()) {
    const Expr near = max(1 - abs(features[0] - features[1]) * rule.scales[0], 0);
    add({near * near});
  }
  for (std::size_t i = 0; i < others.size(); ++i) add({others[i] * (is_stepped(i) ? above(0) : others[i])});
  add({above(-1.25), above(-0.375), above(0.375), above(1.5)});
  if (seen.fits_gain) add({gain * gain, gain * level});
  for (std::size_t i = 0; i < others.size(); ++i) {
    add({others[i] * (level * level)});
    for (std::size_t k = 0; k < i; ++k) add({others[i] * others[k]});
    if (!is_stepped(i)) add({others[i] * others[i] * level, others[i] * others[i] * others[i]});
  }
  basis.resize(std::min<std::size_t>(basis.size(), largest_basis - 1), 0);  // training counts losses in the last row
  return path;
}

}  // namespace lockstep
