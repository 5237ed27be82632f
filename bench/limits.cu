// What the GPU can do at most: independent chains of multiply-adds in each precision.
// Single precision runs at the rate at which a GPU issues instructions of any kind.
#include "bench/gpu.cuh"

namespace lockstep::bench {
namespace {

constexpr unsigned threads = 1 << 21;
constexpr int turns = 256, turn_length = 512, chains = 4;

template <class Real>
__global__ void multiply_add(Real* sink) {
  Real values[chains];
  for (int k = 0; k < chains; ++k) values[k] = static_cast<Real>(threadIdx.x + k);
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int i = 0; i < turn_length; ++i) values[i % chains] = fma(values[i % chains], values[i % chains], Real{0.25});
  }
  Real sum = 0;
  for (const Real value : values) sum += value;
  if (sum == 0) *sink = sum;
}

template <class Real>
void add_limit(const std::string& name) {
  add_on_gpu("limit/gpu/" + name, [](benchmark::State& state) {
    const auto sink = allocate<Real>(1);
    measure_on_gpu(state, double{threads} * turns * turn_length,
                   [&] { launch(multiply_add<Real>, threads / 256, 256, sink.get()); });
  });
}

const bool registered = [] {
  add_limit<double>("fp64");
  add_limit<float>("fp32");
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
