// cuRAND's generators on the GPU: the device API in registers, and the host API into memory. Set-up is not timed.
#include <curand.h>
#include <curand_kernel.h>

#include "bench/gpu.cuh"

namespace lockstep::bench {
namespace {

using PhiloxState = curandStatePhilox4_32_10_t;

struct Integers {
  static constexpr unsigned each = 4;
  __device__ unsigned operator()(curandStateMRG32k3a& state) const {
    return curand(&state) + curand(&state) + curand(&state) + curand(&state);
  }
  __device__ unsigned operator()(PhiloxState& state) const {
    const uint4 words = curand4(&state);
    return words.x + words.y + words.z + words.w;
  }
};

struct Normals {
  static constexpr unsigned each = 2;
  template <class State>
  __device__ double operator()(State& state) const {
    const double2 pair = curand_normal2_double(&state);
    return pair.x + pair.y;
  }
};

template <class State>
__global__ void seed_all(State* states) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  curand_init(1, thread, 0, states + thread);
}

template <class State, class Draw>
void device_api(benchmark::State& state) {
  const auto states = allocate<State>(drawing_threads);
  launch(seed_all<State>, drawing_threads / 256, 256, states.get());
  measure_draws(state, states.get(), Draw());
}

void require(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) throw std::runtime_error("cuRAND status " + std::to_string(status));
}

void host_api(benchmark::State& state, curandRngType_t type, bool normals) {
  constexpr std::size_t count = std::size_t{1} << 29;
  const auto numbers = allocate<double>(count);
  curandGenerator_t generator = nullptr;
  require(curandCreateGenerator(&generator, type));
  const std::unique_ptr<curandGenerator_st, decltype(&curandDestroyGenerator)> owner(generator, curandDestroyGenerator);
  if (type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32) require(curandSetQuasiRandomGeneratorDimensions(generator, 256));
  measure_on_gpu(state, count, [&] {
    require(normals ? curandGenerateNormalDouble(generator, numbers.get(), count, 0, 1)
                    : curandGenerate(generator, reinterpret_cast<unsigned*>(numbers.get()), count));
  });
}

void add_host_api(const std::string& name, curandRngType_t type) {
  add_on_gpu("integers/gpu_memory/peer_curand_" + name, [=](benchmark::State& state) { host_api(state, type, false); });
  add_on_gpu("normals/gpu_memory/peer_curand_" + name, [=](benchmark::State& state) { host_api(state, type, true); });
}

const bool registered = [] {
  add_on_gpu("integers/gpu/peer_curand_mrg32k3a", &device_api<curandStateMRG32k3a, Integers>);
  add_on_gpu("normals/gpu/peer_curand_mrg32k3a", &device_api<curandStateMRG32k3a, Normals>);
  add_on_gpu("integers/gpu/peer_curand_philox", &device_api<PhiloxState, Integers>);
  add_on_gpu("normals/gpu/peer_curand_philox", &device_api<PhiloxState, Normals>);
  add_host_api("mt19937", CURAND_RNG_PSEUDO_MT19937);
  add_host_api("mtgp32", CURAND_RNG_PSEUDO_MTGP32);
  add_host_api("sobol", CURAND_RNG_QUASI_SCRAMBLED_SOBOL32);
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
