// Kernels that run one twister in each block.
#pragma once

#include "rng/twister.hpp"

namespace lockstep {

struct Polynomial {
  u64 bits[(Mt19937::degree + 63) / 64];
};

extern "C" __global__ void __launch_bounds__(1024)
    jump_twisters(const TwisterState* from, TwisterState* to, const __grid_constant__ Polynomial polynomial) {
  __shared__ Twister<BlockTeam> twister;
  __shared__ TwisterState scratch;
  twister.load(from[blockIdx.x]);
  twister.jump(polynomial.bits, scratch);
  twister.save(to[blockIdx.x]);
}

// Each twister writes its next `count` words, one twister after another.
extern "C" __global__ void __launch_bounds__(1024) run_twisters(TwisterState* states, u32* words, u64 count) {
  __shared__ Twister<BlockTeam> twister;
  twister.load(states[blockIdx.x]);
  u32* out = words + blockIdx.x * count;
  twister.generate(count, [&](u64 i, u32 word) { out[i] = word; });
  twister.save(states[blockIdx.x]);
}

}  // namespace lockstep
