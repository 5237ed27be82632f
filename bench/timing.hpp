// How every benchmark is timed and reported, ours and the peers' alike.
#pragma once

#include <benchmark/benchmark.h>
#include <sys/resource.h>

namespace lockstep::bench {

// Times `price`, which returns a price, after one call to warm up. The price is shown so that peers can be compared.
template <class Price>
void measure(benchmark::State& state, double steps, const Price& price) {
  double value = price();
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(value = price());
  state.counters["price"] = value;
  state.counters["steps"] = {steps, benchmark::Counter::kIsIterationInvariantRate};
}

// Likewise `make`, which makes `count` random numbers.
template <class Make>
void measure_numbers(benchmark::State& state, double count, const Make& make) {
  make();
  for ([[maybe_unused]] auto iteration : state) make();
  state.counters["numbers"] = {count, benchmark::Counter::kIsIterationInvariantRate};
}

// Of the process so far.
inline double peak_megabytes() {
  rusage usage = {};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

template <class Body>
auto* add(const std::string& name, const Body& body) {
  return benchmark::RegisterBenchmark(name.c_str(), body)->UseRealTime()->Unit(benchmark::kMillisecond);
}

// For one core: fills a buffer that stays in the cache with what next() gives.
template <class Next>
void add_filler(const std::string& name, const Next& first) {
  add(name, [=](benchmark::State& state) {
    Next next = first;
    std::vector<decltype(next())> buffer(2048);
    measure_numbers(state, static_cast<double>(buffer.size()), [&] {
      for (auto& number : buffer) number = next();
      benchmark::DoNotOptimize(buffer.data());
      benchmark::ClobberMemory();
    });
  });
}

// The terms of configs/asian.yaml, for the peers.
struct Asian {
  int steps = 252;
  double spot = 100, strike = 100, rate = 0.05, vol = 0.2, expiry = 1;
};

// Likewise of configs/heston.yaml.
struct HestonCall {
  int steps = 252;
  double spot = 100, strike = 100, rate = 0.05, expiry = 1;
  double v0 = 0.04, kappa = 1.5, theta = 0.04, sigma = 0.5, rho = -0.7;
};

}  // namespace lockstep::bench
