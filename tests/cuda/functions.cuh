// Kernels that run the elementary functions, and a twister.
#include "../numerics/functions.hpp"
#include "engine/cuda/kernel/twisters.cuh"

namespace lockstep::test {

extern "C" __global__ void evaluate_each(Function function, bool in_single, double* values) {
  evaluate_all<double, Single>(function, in_single, values + blockIdx.x * blockDim.x + threadIdx.x, 1);
}

extern "C" __global__ void __launch_bounds__(1024) run_mt19937(TwisterState<>* state, u32* words, u64 count) {
  __shared__ Twister<BlockTeam<>> twister;
  twister.load(*state);
  twister.generate(count, [&](u64 i, u32 word) { words[i] = word; });
  twister.save(*state);
}

}  // namespace lockstep::test
