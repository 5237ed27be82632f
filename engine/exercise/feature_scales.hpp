// The centres and scales of a regression's features, from the first few training paths.
#pragma once

#include "engine/base/progress.hpp"
#include "engine/cpu/stages.hpp"
#include "engine/exercise/features.hpp"
#include "engine/plan/batch.hpp"

namespace lockstep {

// The rule has no weights yet, and any floors are 0.
RegressionRule feature_scales(const Batch& training, const Features& features, const Stages& stages,
                              Progress& progress);

}  // namespace lockstep
