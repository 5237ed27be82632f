// What every benchmark with a kernel of its own needs.
#pragma once

#include <memory>
#include <stdexcept>

#include "bench/timing.hpp"

namespace lockstep::bench {

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

template <class T>
auto allocate(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(reinterpret_cast<void**>(&memory), count * sizeof(T)));
  return std::unique_ptr<T, decltype(&cudaFree)>(memory, cudaFree);
}

template <class T>
auto on_gpu(const T* values, std::size_t count) {
  auto copy = allocate<T>(count);
  check(cudaMemcpy(copy.get(), values, count * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

template <class... Parameters>
void launch(void (*kernel)(Parameters...), dim3 blocks, unsigned block_size, Parameters... arguments) {
  void* pointers[] = {&arguments...};
  check(cudaLaunchKernel(reinterpret_cast<void*>(kernel), blocks, block_size, pointers, 0, nullptr));
}

// Without a GPU, it is skipped.
template <class Body>
void add_on_gpu(const std::string& name, const Body& body) {
  add(name, [=](benchmark::State& state) {
    try {
      body(state);
    } catch (const std::runtime_error& error) {
      state.SkipWithError(error.what());
    }
  });
}

// Times `start`, which launches the making of `count` numbers.
template <class Start>
void measure_on_gpu(benchmark::State& state, double count, const Start& start) {
  measure_numbers(state, count, [&] {
    start();
    check(cudaDeviceSynchronize());
  });
}

// Each thread adds up draws in registers, as a pricing kernel would use them. draw(state) gives the sum of `each`.
inline constexpr unsigned drawing_threads = 1 << 20;
inline constexpr unsigned thread_draws = 1200;

template <class State, class Draw>
__global__ void sum_draws(const State* states, Draw draw, double* sums) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  State state = states[thread];
  decltype(draw(state)) sum = 0;
  for (unsigned i = 0; i < thread_draws; i += 12) {
#pragma unroll
    for (unsigned k = 0; k < 12; k += Draw::each) sum += draw(state);
  }
  sums[thread] = sum;
}

template <class State, class Draw>
void measure_draws(benchmark::State& state, const State* states, Draw draw) {
  const auto sums = allocate<double>(drawing_threads);
  measure_on_gpu(state, double{drawing_threads} * thread_draws,
                 [&] { launch(sum_draws<State, Draw>, drawing_threads / 256, 256, states, draw, sums.get()); });
}

}  // namespace lockstep::bench
