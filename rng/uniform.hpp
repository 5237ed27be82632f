// A uniform from 32 random bits.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

// The middle of the word's cell, so it lies in (0, 1).
LOCKSTEP_INLINE double centred_uniform(u32 word) { return fma(static_cast<double>(word), 0x1p-32, 0x1p-33); }

}  // namespace lockstep
