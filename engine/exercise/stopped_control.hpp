// A control variate for a trade that may be exercised: a martingale, taken when the trade stops.
#pragma once

#include "engine/exercise/vanilla_features.hpp"

namespace lockstep {

// The value of the European option where that has a closed form, and otherwise the forward.
struct StoppedControl {
  // In the event on the exercise dates: what must be kept from the date on which the path stops.
  std::function<std::vector<Expr>(Moment&)> observe;
  std::function<Expr(const std::vector<Expr>&)> value;  // from those, as of the last payment
  double mean;
};

// It may add events, which must come before that on the exercise dates.
std::optional<StoppedControl> make_stopped_control(const VanillaFeatures& features,
                                                   const std::vector<double>& correlation, PayoffBuilder& payoff);

// Of one asset that is lognormal for each number of jumps, however large its variance.
StoppedControl european_control(const VanillaFeatures& features);

}  // namespace lockstep
