// Kernels that run one twister in each block.
#pragma once

#include "rng/twister.hpp"

namespace lockstep {

struct Polynomial {
  u64 bits[twister_degree<Mt19937> / 64 + 1];
};

extern "C" __global__ void __launch_bounds__(1024)
    jump_mt19937(const TwisterState<>* from, TwisterState<>* to, const __grid_constant__ Polynomial polynomial) {
  __shared__ Twister<BlockTeam<>> twister;
  __shared__ TwisterState<> scratch;
  twister.load(from[blockIdx.x]);
  twister.jump(polynomial.bits, scratch);
  twister.save(to[blockIdx.x]);
}

// The twisters write `count` words each, one after another, and do so `turns` times.
template <class Family>
__device__ __forceinline__ void run_twisters(TwisterState<Family>* states, u32* words, u64 count, u32 turns) {
  __shared__ Twister<BlockTeam<>, Family> twister;
  twister.load(states[blockIdx.x]);
  for (u64 turn = 0; turn < turns; ++turn) {
    u32* out = words + (turn * gridDim.x + blockIdx.x) * count;
    twister.generate(count, [&](u64 i, u32 word) { out[i] = word; });
  }
  twister.save(states[blockIdx.x]);
}

extern "C" __global__ void __launch_bounds__(1024) run_mt19937(TwisterState<>* states, u32* words, u64 count) {
  run_twisters(states, words, count, 1);
}

extern "C" __global__ void __launch_bounds__(1024)
    run_mt2203(TwisterState<Mt2203>* states, u32* words, u64 count, u32 turns) {
  run_twisters(states, words, count, turns);
}

}  // namespace lockstep
