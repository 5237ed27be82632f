// How one trade is simulated, with every default filled in.
#pragma once

#include "engine/base/place.hpp"
#include "lockstep/job.hpp"
#include "numerics/lane.hpp"

namespace lockstep {

struct Sampling {
  u64 samples;       // in each replicate; with a tolerance, at most
  u64 replicates;    // 1 for a pseudo-random generator
  u64 sample_paths;  // the paths in a sample: 2 if they are antithetic
  u64 seed;
  u64 steps_per_year;
  double tolerance;  // 0 for none
  Generator generator;
  bool control_variate;
  u64 training_paths = u64{1} << 17;
  bool upper_bound = false;
  bool is_single = false;
  bool step_bias = false;

  u64 paths() const { return samples * replicates * sample_paths; }
};

// The keys of `top`, and those of `base` that it lacks.
Simulation overlay(const Simulation& base, const Simulation& top);

Sampling resolve(const Simulation& keys);

// `keys` stand at `place`, and `whole` is what applies there.
void check_simulation(const Simulation& keys, const Simulation& whole, const Place& place);

void check_seed(Generator generator, u64 seed, const Place& place);

}  // namespace lockstep
