// The one list of models. Kernels and the CPU's stages define LOCKSTEP_STEPS_ONLY, and so see no standard header.
#pragma once

#include "models/black_scholes/step.hpp"
#include "models/heston/adjoint.hpp"
#include "models/hull_white/step.hpp"
#include "models/local_vol/adjoint.hpp"
#include "models/process/process_list.hpp"
#include "models/rough_bergomi/step.hpp"
#include "models/slv/adjoint.hpp"

#ifndef LOCKSTEP_STEPS_ONLY
#include "models/black_scholes/model.hpp"
#include "models/heston/model.hpp"
#include "models/hull_white/model.hpp"
#include "models/local_vol/model.hpp"
#include "models/rough_bergomi/model.hpp"
#include "models/slv/model.hpp"
#endif

namespace lockstep {

using Processes = ProcessList<BlackScholesStep, LocalVolStep, HestonStep, RoughBergomiStep, SlvStep, HullWhiteStep>;

// The one whose table comes from particles: see models/process/particles.hpp.
inline constexpr u32 leveraged_process = 4;

// The one that moves a currency's short rate, and no asset.
inline constexpr u32 rate_process = 5;

}  // namespace lockstep
