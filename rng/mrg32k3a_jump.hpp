// Seeds MRG32k3a and reaches any stream and offset. A kernel takes the resulting states and jumps as plain data.
#pragma once

#include "rng/mrg32k3a.hpp"

namespace lockstep {

// The jump over count * 2^shift draws; `shift` is at most Mrg32k3a::stream_bits.
MrgJump mrg_jump(u64 count, int shift = 0);

// The jump over `count` streams.
inline MrgJump mrg_stream_jump(u64 count) { return mrg_jump(count, Mrg32k3a<>::stream_bits); }

// One jump and then the other.
MrgJump operator*(const MrgJump& a, const MrgJump& b);

// The state that curand_init(seed, stream, offset) gives.
Mrg32k3a<> make_mrg32k3a(u64 seed, u64 stream = 0, u64 offset = 0);

// Whether the seed leaves a component all zero, where it would stay. Seven seeds do.
bool is_dead_mrg_seed(u64 seed);

}  // namespace lockstep
