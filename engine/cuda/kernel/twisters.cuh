// The kernels that place MT19937 and run MT2203.
#pragma once

#include "engine/cuda/kernel/launch.hpp"

namespace lockstep {

// A column of the grid shares one jump, and `to` starts as zeros.
extern "C" __global__ void __launch_bounds__(1024)
    jump_mt19937(const TwisterState<>* from, TwisterState<>* to, const __grid_constant__ JumpPolynomial polynomial) {
  __shared__ Twister<BlockTeam<>> twister;
  __shared__ TwisterState<> sum;
  twister.load(from[blockIdx.x]);
  twister.sum_jump_parts(polynomial.bits, blockIdx.y, blockIdx.y + 1, sum);
  BlockTeam<>::each(Mt19937::n, [&](u32 i) { atomicXor(to[blockIdx.x].words + i, sum.words[i]); });
}

// A block runs one twister. They write `count` words each, one after another, and do so `turns` times.
extern "C" __global__ void __launch_bounds__(1024)
    run_mt2203(TwisterState<Mt2203>* states, u32* words, u64 count, u32 turns, const volatile u32* stop) {
  constexpr u64 between_polls = u64{1} << 18;
  __shared__ Twister<BlockTeam<>, Mt2203> twister;
  twister.load(states[blockIdx.x]);
  for (u64 turn = 0; turn < turns; ++turn) {
    for (u64 done = 0; done < count; done += between_polls) {
      if (done != 0 && __syncthreads_or(*stop != 0) != 0) return;
      u32* out = words + (turn * gridDim.x + blockIdx.x) * count + done;
      twister.generate(::min(count - done, between_polls), [&](u64 i, u32 word) { out[i] = word; });
    }
  }
  twister.save(states[blockIdx.x]);
}

}  // namespace lockstep
