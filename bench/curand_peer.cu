// The kernels that a CUDA programmer would write on cuRAND's device API. curand_init is left out of their time.
#include <curand_kernel.h>

#include <cmath>

#include "bench/gpu.cuh"
#include "bench/note_peer.hpp"

namespace lockstep::bench {
namespace {

using Mrg = curandStateMRG32k3a;
constexpr unsigned block_size = 256;

// Each of these gives the discounted payoffs of `paths` paths, summed.

struct AsianPaths {
  using State = Mrg;
  static constexpr int paths = 1;
  Asian terms = {};
  double drift = (terms.rate - terms.vol * terms.vol / 2) * terms.expiry / terms.steps;
  double deviation = terms.vol * std::sqrt(terms.expiry / terms.steps);
  double discount = std::exp(-terms.rate * terms.expiry);

  __device__ double operator()(State& state) const {
    double log_return = 0;
    double sum = 0;
    for (int step = 0; step < terms.steps; step += 2) {
      const double2 z = curand_normal2_double(&state);
      log_return += drift + deviation * z.x;
      sum += exp(log_return);
      log_return += drift + deviation * z.y;
      sum += exp(log_return);
    }
    return discount * fmax(terms.spot * sum / terms.steps - terms.strike, 0.0);
  }
};

struct SingleAsianPaths {
  using State = curandStatePhilox4_32_10_t;
  static constexpr int paths = 1;
  AsianPaths wide = {};
  float drift = static_cast<float>(wide.drift), deviation = static_cast<float>(wide.deviation);

  __device__ double operator()(State& state) const {
    float log_return = 0;
    float sum = 0;
    for (int step = 0; step < wide.terms.steps; step += 4) {
      const float4 z = curand_normal4(&state);
      sum += expf(log_return += drift + deviation * z.x);
      sum += expf(log_return += drift + deviation * z.y);
      sum += expf(log_return += drift + deviation * z.z);
      sum += expf(log_return += drift + deviation * z.w);
    }
    return wide.discount * fmax(wide.terms.spot * sum / wide.terms.steps - wide.terms.strike, 0.0);
  }
};

struct EuropeanPaths {
  using State = Mrg;
  static constexpr int paths = 256;
  AsianPaths one_step = {Asian{1}};

  __device__ double operator()(State& state) const {
    const auto payoff = [&](double z) {
      return fmax(one_step.terms.spot * exp(one_step.drift + one_step.deviation * z) - one_step.terms.strike, 0.0);
    };
    double sum = 0;
    for (int path = 0; path < paths; path += 2) {
      const double2 z = curand_normal2_double(&state);
      sum += payoff(z.x) + payoff(z.y);
    }
    return one_step.discount * sum;
  }
};

// Andersen's QE scheme as his paper gives it, without the martingale correction, which would slow it.
struct HestonPaths {
  using State = Mrg;
  static constexpr int paths = 1;
  HestonCall terms = {};
  double dt = terms.expiry / terms.steps;
  double decay = std::exp(-terms.kappa * dt);
  double reverted = terms.theta * (1 - decay);
  double spread_slope = terms.sigma * terms.sigma * decay * (1 - decay) / terms.kappa;
  double spread_base = terms.sigma * terms.sigma * reverted * (1 - decay) / (2 * terms.kappa);
  double k0 = (terms.rate - terms.rho * terms.kappa * terms.theta / terms.sigma) * dt;
  double k1 = dt / 2 * (terms.kappa * terms.rho / terms.sigma - 0.5) - terms.rho / terms.sigma;
  double k2 = k1 + 2 * terms.rho / terms.sigma;
  double k3 = dt / 2 * (1 - terms.rho * terms.rho);
  double discount = std::exp(-terms.rate * terms.expiry);

  __device__ double next_variance(double variance, double z) const {
    const double mean = reverted + decay * variance;
    const double psi = (spread_base + spread_slope * variance) / (mean * mean);
    if (psi <= 1.5) {
      const double ratio = 2 / psi;
      const double b_squared = ratio - 1 + sqrt(ratio * (ratio - 1));
      const double shifted = sqrt(b_squared) + z;
      return mean / (1 + b_squared) * shifted * shifted;
    }
    const double positive = 2 / (psi + 1);
    const double above = normcdf(-z);
    return above >= positive ? 0 : log(positive / above) * mean / positive;
  }

  __device__ double operator()(State& state) const {
    double log_return = 0;
    double variance = terms.v0;
    for (int step = 0; step < terms.steps; ++step) {
      const double2 z = curand_normal2_double(&state);
      const double next = next_variance(variance, z.x);
      log_return += k0 + k1 * variance + k2 * next + sqrt(k3 * (variance + next)) * z.y;
      variance = next;
    }
    return discount * fmax(terms.spot * exp(log_return) - terms.strike, 0.0);
  }
};

template <class State>
__global__ void seed(State* states) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  curand_init(0, thread, 0, states + thread);
}

__device__ void add_up(double value, double* total) {
  for (int stride = 16; stride != 0; stride /= 2) value += __shfl_down_sync(~0U, value, stride);
  if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}

template <class Paths>
__global__ void simulate(typename Paths::State* states, Paths paths, double* total) {
  auto state = states[blockIdx.x * blockDim.x + threadIdx.x];
  add_up(paths(state), total);
}

// A thread whose note has been called takes the next of its block's paths, so that warps stay full.
template <bool is_local>
__global__ void simulate_notes(const Mrg* states, const VolCell* table, int block_paths, double* total) {
  __shared__ int started;
  if (threadIdx.x == 0) started = static_cast<int>(blockDim.x);
  __syncthreads();
  Mrg state = states[blockIdx.x * blockDim.x + threadIdx.x];
  HandWrittenNote note;
  double sum = 0;
  for (bool has_path = true; __any_sync(~0U, has_path) != 0;) {
    if (!has_path) continue;
    for (int day = 0;; day += 2) {
      const double2 first = curand_normal2_double(&state);
      const double2 second = curand_normal2_double(&state);
      note.take_day<is_local>(first.x, first.y, second.x, table);
      if (day + 1 == HandWrittenNote::quarter_days) break;
      const double2 third = curand_normal2_double(&state);
      note.take_day<is_local>(second.y, third.x, third.y, table);
    }
    note.observe();
    if (!note.is_over()) continue;
    sum += note.value();
    note = {};
    has_path = atomicAdd(&started, 1) < block_paths;
  }
  add_up(sum, total);
}

// Times start(total), which launches a kernel that adds up so many paths.
template <class Start>
void measure_sum(benchmark::State& state, double paths, double steps, const Start& start) {
  const auto total = allocate<double>(1);
  measure(state, paths * steps, [&] {
    double sum = 0;
    check(cudaMemsetAsync(total.get(), 0, sizeof sum, nullptr));
    start(total.get());
    check(cudaMemcpy(&sum, total.get(), sizeof sum, cudaMemcpyDeviceToHost));
    return sum / paths;
  });
}

template <bool is_local>
void add_note_peer(const std::string& name) {
  add_on_gpu(name + "/peer_curand_mrg32k3a/2^22", [](benchmark::State& state) {
    constexpr int blocks = 1024, threads = 128, paths = 1 << 22;
    const auto states = allocate<Mrg>(std::size_t{blocks} * threads);
    const std::vector<VolCell> vols = HandWrittenNote::local_vols();
    const auto table = on_gpu(vols.data(), vols.size());
    launch(seed<Mrg>, blocks, threads, states.get());
    measure_sum(state, paths, HandWrittenNote::steps, [&](double* total) {
      launch<const Mrg*, const VolCell*>(simulate_notes<is_local>, blocks, threads, states.get(), table.get(),
                                         paths / blocks, total);
    });
  });
}

template <class Paths>
void add_peer(const std::string& name, int steps) {
  add_on_gpu(name, [=](benchmark::State& state) {
    constexpr unsigned threads = 1 << 22;
    constexpr double paths = double{threads} * Paths::paths;

    const auto states = allocate<typename Paths::State>(threads);
    launch(seed<typename Paths::State>, threads / block_size, block_size, states.get());
    measure_sum(state, paths, steps, [&](double* total) {
      launch(simulate<Paths>, threads / block_size, block_size, states.get(), Paths(), total);
    });
  });
}

const bool registered = [] {
  add_peer<AsianPaths>("asian/peer_curand_mrg32k3a/2^22", Asian().steps);
  add_peer<SingleAsianPaths>("asian_philox_single/peer_curand_philox/2^22", Asian().steps);
  add_peer<EuropeanPaths>("european/peer_curand_mrg32k3a/2^30", 1);
  add_peer<HestonPaths>("heston/peer_curand_mrg32k3a/2^22", HestonCall().steps);
  add_note_peer<false>("note_flat");
  add_note_peer<true>("note_local");
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
