// Which instruction sets this processor has, and their stages.
#pragma once

#include "engine/cpu/stages.hpp"
#include "lockstep/engine.hpp"

namespace lockstep {

std::vector<Simd> supported_simd();  // best last

// Throws DeviceError for one that is not supported.
Simd choose_simd(Simd wanted);

const Stages& stages_of(Simd supported);

}  // namespace lockstep
