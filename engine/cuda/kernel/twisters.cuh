// The kernels that place MT19937 and run MT2203.
#pragma once

#include "engine/cuda/kernel/launch.hpp"
#include "engine/cuda/kernel/stop.hpp"
#include "rng/warp_twister.cuh"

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

// A block of one warp runs one twister. They write `count` words each, one after another, and do so `turns` times.
extern "C" __global__ void __launch_bounds__(chunk_lanes)
    run_mt2203(TwisterState<Mt2203>* states, u32* words, u64 count, u32 turns, const u32* stop) {
  constexpr u64 between_polls = u64{1} << 18;
  WarpTwister twister(states[blockIdx.x]);
  for (u64 turn = 0; turn < turns; ++turn) {
    u32* out = words + (turn * gridDim.x + blockIdx.x) * count + threadIdx.x;
    for (u64 done = 0; done < count; done += between_polls) {
      if (done != 0) leave_if_stopped(stop);
      LOCKSTEP_UNROLL_BY(3)
      for (auto rows = static_cast<u32>(::min(count - done, between_polls) / twister_tile); rows != 0; --rows) {
        LOCKSTEP_UNROLL
        for (u32 i = 0; i < twister_tile; i += chunk_lanes) out[i] = twister.word();
        out += twister_tile;
      }
    }
  }
  twister.save(states[blockIdx.x]);
}

}  // namespace lockstep
