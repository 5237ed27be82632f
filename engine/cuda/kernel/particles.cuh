// The kernels of a leverage function's particles: see models/process/particles.hpp. The two take turns.
#pragma once

#include "engine/cuda/kernel/architecture.hpp"
#include "engine/cuda/kernel/atomics.cuh"
#include "models/asset.hpp"
#include "models/process/particles.hpp"
#include "rng/path_layout.hpp"
#include "rng/philox.hpp"

namespace lockstep {

// One block, with a thread for each cell. It leaves the sums at 0.
extern "C" __global__ void __launch_bounds__(table_cells)
    fit_leverage(const __grid_constant__ ParticleStep step, u32 particles, const double* vols, i64* sums, double* means,
                 double* cells) {
  __shared__ i64 own_sums[step_particle_sums];
  __shared__ double own_means[hat_numbers];
  for (u32 i = threadIdx.x; i < step_particle_sums; i += table_cells) {
    own_sums[i] = sums[i];
    sums[i] = 0;
  }
  __syncthreads();
  if (threadIdx.x == 0) fit_hats(step, own_sums, particles, own_means);
  __syncthreads();
  const u32 cell = threadIdx.x;
  if (cell < hat_numbers) means[cell] = own_means[cell];
  const auto [left, right] = nodes_of_cell(cell);
  const Pair<double> numbers =
      cell_between(leverage_at(step, vols, own_means, left), leverage_at(step, vols, own_means, right), cell);
  cells[2 * cell] = numbers.first;
  cells[2 * cell + 1] = numbers.second;
}

// A thread moves one antithetic pair, whose log returns and variances are four rows of `states`. A block sums its own
// for the next step before it adds those to the rest.
extern "C" __global__ void __launch_bounds__(particle_tile)
    move_particles(const __grid_constant__ ParticleStep next, u32 step, const double* numbers, const double* cells,
                   double start_variance, double* states, i64* sums) {
  __shared__ i64 own_sums[step_particle_sums];
  for (u32 i = threadIdx.x; i < step_particle_sums; i += particle_tile) own_sums[i] = 0;
  stage_tables();
  constexpr AssetShape shape = {.process = ProcessShape::of<Processes, leveraged_process>(), .dividends = true};
  const u32 pairs = gridDim.x * particle_tile;
  const u32 pair = blockIdx.x * particle_tile + threadIdx.x;
  const PhiloxBlock block = philox_block(u64{0}, first_particle_stream + pair, step);
  const Pair<double> normals = box_muller(block.for_radius(), block.for_angle());
  LOCKSTEP_UNROLL
  for (u32 side = 0; side < 2; ++side) {
    double* const own = states + 2 * side * pairs + pair;
    AssetPath<double, 1> path;
    path.log_return = step == 0 ? 0.0 : own[0];
    path.states[0] = step == 0 ? start_variance : own[pairs];
    advance<1U << leveraged_process>(shape, {numbers, cells}, path, side == 0 ? normals.first : -normals.first,
                                     [&](u32) { return side == 0 ? normals.second : -normals.second; });
    own[0] = path.log_return;
    own[pairs] = path.states[0];
    const ParticleAmounts particle(next, path.log_return, path.states[0]);
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < particle_sums; ++k) add_atomically(own_sums[particle.first_sum + k], particle.amounts[k]);
  }
  __syncthreads();
  for (u32 i = threadIdx.x; i < step_particle_sums; i += particle_tile) add_atomically(sums[i], own_sums[i]);
}

}  // namespace lockstep
