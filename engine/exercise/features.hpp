// What an exercise rule looks at, and what it makes of that (Longstaff and Schwartz 2001).
#pragma once

#include "engine/program/builder.hpp"
#include "engine/program/rule.hpp"
#include "engine/trade/exercise_method.hpp"

namespace lockstep {

// Turns a value for each date into that of the date in hand.
using OnDate = std::function<Expr(std::vector<double>)>;
using OfAsset = std::function<Expr(u32)>;

inline OnDate each_in(Moment& now) {
  return [&now](std::vector<double> values) { return now.each(std::move(values)); };
}

inline Expr on_first_date(const std::vector<double>& values) { return values.front(); }

// What a model expects of its random variance from the date in hand on. Without forecasts, that is its first state.
Expr forecast_variance(std::span<const VarianceForecast> forecasts, const OnDate& on_date,
                       const std::function<Expr(u32)>& model_state);

// Keeps the best or the worst few of a rainbow's prices, in order.
void rank_among(std::vector<Expr>& leaders, Expr price, Level::Kind kind, std::size_t most);

// An offer that loses so many times the size of the trade is a way of saying "never". It would swamp a fit.
inline constexpr double hopeless_loss = 1e4;

// A path on one date. The amounts are present values of what is still to be paid, as the right's party sees them: an
// issuer's have their signs changed, so that either party wants the most.
struct ExerciseValues {
  Expr gain = 0;                  // from exercise; minus infinity where that is not allowed
  std::optional<Expr> call = {};  // where both have a right, what the issuer may pay; likewise infinity
  Expr floor = 0;                 // what holding on is sure to be worth
  Expr european = 0;              // where that is exact
  Expr unit = 1;                  // of the regression's target
  std::vector<Expr> basis;
  bool fits_any_offer = false;  // even one that is not worth taking

  Expr could_pay() const { return gain > floor + 1e-12 * unit; }
  Expr is_open() const { return call ? could_pay() || finite(*call) : could_pay(); }  // to a decision
  Expr is_fitted() const { return fits_any_offer ? is_open() || finite(gain) : is_open(); }
  Expr base() const { return call ? 0 : gain; }

  // The regression's estimate: holding on less the base, in units.
  Expr margin(const std::vector<Expr>& weights) const;
  Expr continuation(Expr margin) const { return max(base() + unit * margin, floor); }
  Expr is_taken(Expr margin) const { return could_pay() && (call ? unit * margin < gain : margin < 0); }
  Expr is_ended(Expr margin) const {
    return call ? is_taken(margin) || *call < continuation(margin) : is_taken(margin);
  }
};

// What a rule has for one date, other than its weights. A call or a put has no floor or unit here.
struct DateScales {
  std::vector<Expr> centres, scales;
  Expr floor = 0, unit = 0;

  DateScales() = default;
  DateScales(const RegressionRule& rule, const OnDate& on_date);

  // The features that are scaled, in standard deviations from their means.
  std::vector<Expr> standardised(const std::vector<Expr>& features) const;
};

class Features {
 public:
  // `market` is the one that the rule is found in. If the paths start from other spots, `ratios` has each over that
  // market's, so that the rule stays the same function of the prices. The paths have `steps` steps after today.
  Features(const Payoff& payoff, const TradeMarket& market, std::vector<double> ratios, std::size_t steps);
  virtual ~Features() = default;

  const ExerciseRight& right() const { return *payoff_.right; }
  const TradeMarket& market() const { return market_; }
  const FeatureSet& set() const { return set_; }
  const std::vector<double>& dates() const { return dates_; }  // see rule_dates

  // As FeatureSet lists them. The first is for an event on the dates.
  std::vector<Expr> observe(Moment& now) const;
  std::vector<Expr> observe_today() const;

  virtual ExerciseValues exercise_values(const std::vector<Expr>& features, const DateScales& rule,
                                         const OnDate& on_date) const = 0;

 protected:
  struct PathState {
    OfAsset growth;
    std::function<Expr(ModelState)> model_state;
    std::function<Expr(u32)> payoff_state;
    OnDate on_date;
  };

  // Those after the underlying's levels and variance.
  virtual void add_own_features(const PathState& path, std::vector<Expr>& features) const = 0;

  // function(date, its position) for each.
  template <class Function>
  std::vector<double> by_date(const Function& function) const {
    std::vector<double> values(dates_.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = function(dates_[i], i);
    return values;
  }

  const Payoff& payoff() const { return payoff_; }
  const std::vector<double>& ratios() const { return ratios_; }

 private:
  Expr variance_of(u32 asset, const PathState& path) const;
  std::vector<Expr> observe(const PathState& path) const;

  const Payoff& payoff_;
  const TradeMarket& market_;
  std::vector<double> ratios_;
  std::size_t steps_;
  FeatureSet set_;
  std::vector<double> dates_;
};

}  // namespace lockstep
