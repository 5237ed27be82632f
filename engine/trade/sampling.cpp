// The defaults and the ranges of the simulation's keys.
#include "engine/trade/sampling.hpp"

#include <algorithm>

#include "rng/mrg32k3a_jump.hpp"

namespace lockstep {

namespace {

// The means of replicates are skewed where a payoff has few dimensions, and fewer would often miss their long tail.
constexpr u64 default_replicates = 64;

}  // namespace

Simulation overlay(const Simulation& base, const Simulation& top) {
  const auto pick = [&](auto key) { return top.*key ? top.*key : base.*key; };
  using S = Simulation;
  return {.paths = pick(&S::paths),
          .seed = pick(&S::seed),
          .generator = pick(&S::generator),
          .steps_per_year = pick(&S::steps_per_year),
          .antithetic = pick(&S::antithetic),
          .control_variate = pick(&S::control_variate),
          .replicates = pick(&S::replicates),
          .tolerance = pick(&S::tolerance),
          .training_paths = pick(&S::training_paths),
          .upper_bound = pick(&S::upper_bound),
          .precision = pick(&S::precision),
          .step_bias = pick(&S::step_bias)};
}

Sampling resolve(const Simulation& keys) {
  const Generator generator = keys.generator.value_or(Generator::mrg32k3a);
  const u64 replicates = generator == Generator::sobol
                             ? std::clamp<u64>(keys.replicates.value_or(default_replicates), 2, limits::replicates)
                             : 1;
  const u64 sample_paths = keys.antithetic.value_or(false) ? 2 : 1;
  const u64 paths = keys.paths.value_or(u64{1} << (keys.tolerance ? 32 : 20));
  // An error needs two samples.
  const u64 samples = std::max<u64>((paths - 1) / (replicates * sample_paths) + 1, replicates == 1 ? 2 : 1);
  return {.samples = samples,
          .replicates = replicates,
          .sample_paths = sample_paths,
          .seed = keys.seed.value_or(0),
          .steps_per_year = keys.steps_per_year.value_or(252),
          .tolerance = keys.tolerance.value_or(0),
          .generator = generator,
          .control_variate = keys.control_variate.value_or(false),
          .training_paths = keys.training_paths.value_or(Sampling().training_paths),
          .upper_bound = keys.upper_bound.value_or(false),
          .is_single = keys.precision == Precision::single_precision,
          .step_bias = keys.step_bias.value_or(false)};
}

void check_simulation(const Simulation& keys, const Simulation& whole, const Place& place) {
  if (keys.paths && (*keys.paths < 2 || *keys.paths > limits::paths)) {
    place["paths"].fail("must be from 2 to 2^40, and is {}", *keys.paths);
  }
  if (keys.steps_per_year)
    place["steps_per_year"].within(static_cast<double>(*keys.steps_per_year), 1, limits::steps_per_year);
  if (keys.replicates) place["replicates"].within(static_cast<double>(*keys.replicates), 2, limits::replicates);
  if (keys.training_paths)
    place["training_paths"].within(static_cast<double>(*keys.training_paths), 2, limits::training_paths);
  if (keys.tolerance) place["tolerance"].positive(*keys.tolerance);
  const Sampling sampling = resolve(whole);
  if (keys.seed || keys.generator) check_seed(sampling.generator, sampling.seed, place["seed"]);
  const bool sets_points = keys.paths || keys.generator || keys.replicates || keys.antithetic;
  if (sets_points && sampling.generator == Generator::sobol && sampling.samples > limits::sobol_points) {
    place["paths"].fail("a Sobol replicate has at most 2^32 points; use more replicates");
  }
}

void check_seed(Generator generator, u64 seed, const Place& place) {
  if (generator == Generator::mrg32k3a && is_dead_mrg_seed(seed)) {
    place.fail("{} would leave mrg32k3a stuck at zero; any other seed near it is sound", seed);
  }
}

}  // namespace lockstep
