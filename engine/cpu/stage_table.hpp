// The table of stages for one instruction set, given its lanes in each precision.
#pragma once

#define LOCKSTEP_STEPS_ONLY  // see models/list.hpp

#include "engine/cpu/draw_stages.hpp"
#include "engine/cpu/path_stages.hpp"
#include "engine/cpu/program_stage.hpp"
#include "engine/cpu/sum_stages.hpp"
#include "engine/cpu/sweep_stages.hpp"
#include "engine/cpu/tally_stage.hpp"

namespace lockstep {

#if defined(__AVX512F__)
constexpr u32 x86_register_bytes = 64;
#elif defined(__AVX2__)
constexpr u32 x86_register_bytes = 32;
#else
constexpr u32 x86_register_bytes = 0;
#endif

template <class Real, class Normals, class State>
inline constexpr WalkStages walk_stages_for = {
    .width = Lanes<Real>::width,
    .register_bytes = is_single<Real> || Lanes<Real>::width == 1 ? 0 : x86_register_bytes,
    .draw_mrg = DrawStages<Normals>::template draw_mrg<State>,
    .draw_philox = DrawStages<Real>::draw_philox,
    .draw_mt19937 = DrawStages<Real>::draw_twister,
    .draw_mt2203 = DrawStages<Real>::draw_twister,
    .split_sobol = DrawStages<Real>::split_sobol,
    .fill = PathStages<Real>::fill,
    .correlate = PathStages<Real>::correlate,
    .expect_deviations = PathStages<Real>::expect_deviations,
    .advance = PathStages<Real>::template advance<>,
    .clear_outside = PathStages<Real>::clear_outside,
    .interpret = ProgramStage<Real>::interpret,
};

// MRG32k3a is fastest in narrower lanes of doubles: `Normals` for Box-Muller, and `State` for its recurrence.
template <class Double, class Float, class Normals = Double, class State = Normals, class Narrow = Double>
inline constexpr Stages stages_for = {
    .doubles = walk_stages_for<Double, Normals, State>,
    .singles = walk_stages_for<Float, Float, State>,
    .narrow = walk_stages_for<Narrow, Narrow, Narrow>,
    .jump_mrg = DrawStages<Double>::jump_mrg,
    .jump_mt19937 = DrawStages<Double>::jump_twister,
    .jump_mt2203 = DrawStages<Double>::jump_twister,
    .mirror = DrawStages<Double>::mirror,
    .accumulate = SumStages<Double>::accumulate,
    .bin = SumStages<Double>::bin,
    .tally = TallyStage<Double>::tally,
    .regress = SumStages<Double>::regress,
    .add_products = SumStages<Double>::add_products,
    .sum_chunks = SumStages<Double>::sum_chunks,
    .convolve = SumStages<Double>::convolve,
    .convolve_mixed = SumStages<Double>::convolve_mixed,
    .sweep = SweepStagesFor<Double>::table,
};

}  // namespace lockstep
