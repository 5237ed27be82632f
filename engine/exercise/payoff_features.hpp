// The features and the basis for a right on any payoff: the underlying, the payoff's own states, and the offers.
#pragma once

#include "engine/exercise/features.hpp"

namespace lockstep {

// Its event must come after all of the payoff's own at the same time, so that no regression has to guess what those do.
class PayoffFeatures final : public Features {
 public:
  using Features::Features;

  ExerciseValues exercise_values(const std::vector<Expr>& features, const DateScales& rule,
                                 const OnDate& on_date) const override;

 private:
  void add_own_features(const PathState& path, std::vector<Expr>& features) const override;
};

}  // namespace lockstep
