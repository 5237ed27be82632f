// The generators in a kernel of your own. It prints what rng_host.cpp prints. Link lockstep::rng.
#include <cstdio>

#include "rng/mrg32k3a_jump.hpp"
#include "rng/philox.hpp"
#include "rng/twister_jump.hpp"

// Not the whole namespace, whose sqrt and exp would clash with CUDA's.
using lockstep::BlockTeam, lockstep::Mrg32k3a, lockstep::Mt2203, lockstep::Philox, lockstep::Twister,
    lockstep::TwisterState;
using lockstep::box_muller, lockstep::centred_uniform, lockstep::u32, lockstep::u64;

__global__ void draw(u64 seed, u64 stream, Mrg32k3a<> mrg, TwisterState<Mt2203>* state, double* normals) {
  // The whole block runs one twister in shared memory. Its state waits in global memory for the next launch.
  __shared__ Twister<BlockTeam<64>, Mt2203> twister;
  __shared__ u32 words[1000];
  twister.load(*state);
  twister.generate(1000, [&](u64 i, u32 word) { words[i] = word; });
  twister.save(*state);
  if (threadIdx.x != 0) return;

  // The other generators belong to one thread each.
  Philox philox(seed, stream);
  normals[0] = normal_pair(mrg).first;
  normals[1] = normal_pair(philox).first;
  normals[2] = box_muller(centred_uniform(words[0]), centred_uniform(words[1])).first;
}

int main() {
  u64 seed = 42;
  u64 stream = 7;
  Mrg32k3a<> mrg = lockstep::make_mrg32k3a(seed, stream);
  const TwisterState<Mt2203> first = lockstep::make_mt2203(seed, stream);
  TwisterState<Mt2203>* state = nullptr;
  double* results = nullptr;
  double normals[3];
  void* arguments[] = {&seed, &stream, &mrg, &state, &results};
  if (cudaMalloc(&state, sizeof first) || cudaMalloc(&results, sizeof normals) ||
      cudaMemcpy(state, &first, sizeof first, cudaMemcpyHostToDevice) ||
      cudaLaunchKernel(reinterpret_cast<void*>(draw), 1, 64, arguments, 0, nullptr) ||
      cudaMemcpy(normals, results, sizeof normals, cudaMemcpyDeviceToHost)) {
    std::printf("%s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
  }
  std::printf("mrg32k3a %.17g\nphilox %.17g\nmt2203 %.17g\n", normals[0], normals[1], normals[2]);
}
