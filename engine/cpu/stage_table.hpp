// The table of stages for one instruction set, given its lanes in each precision.
#pragma once

#include "engine/cpu/draw_stages.hpp"
#include "engine/cpu/path_stages.hpp"
#include "engine/cpu/sum_stages.hpp"
#include "engine/cpu/sweep_stages.hpp"
#include "engine/cpu/tally_stage.hpp"

namespace lockstep {

template <class Real, class State>
inline constexpr WalkStages walk_stages_for = {
    DrawStages<Real>::template draw_mrg<State>,
    DrawStages<Real>::draw_philox,
    DrawStages<Real>::draw_twister,
    DrawStages<Real>::draw_twister,
    DrawStages<Real>::draw_sobol,
    PathStages<Real>::fill,
    PathStages<Real>::correlate,
    PathStages<Real>::advance,
    PathStages<Real>::interpret,
};

// `State` is a lane of doubles too: see draw_mrg.
template <class Double, class Float, class State = Double>
inline constexpr Stages stages_for = {
    walk_stages_for<Double, State>,   walk_stages_for<Float, State>,    DrawStages<Double>::jump_mrg,
    DrawStages<Double>::jump_twister, DrawStages<Double>::jump_twister, DrawStages<Double>::mirror,
    SumStages<Double>::accumulate,    SumStages<Double>::bin,           TallyStage<Double>::tally,
    SumStages<Double>::regress,       SumStages<Double>::convolve,      SweepStagesFor<Double>::table,
};

}  // namespace lockstep
