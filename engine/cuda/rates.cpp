// The figures are an H100's, for a Black-Scholes step of one path.
#include "engine/cuda/rates.hpp"

#include "engine/cuda/source_shape.hpp"

namespace lockstep {
namespace {

// Instructions of each kind, with the share of the peak that kernels reach allowed for.
struct StepInstructions {
  double doubles, singles;
};
constexpr StepInstructions in_double = {48, 64};
constexpr StepInstructions in_single = {2, 64};

constexpr double lone_thread_cycles = 400;  // with no other warp to fill its waits

constexpr double launch_seconds = 0.012;
constexpr double full_tiles = 4;  // on a multiprocessor, to keep it busy
// Fewer tiles run at once if that many would take longer. A display's watchdog allows 2 s or more.
constexpr double longest_wave_seconds = 0.5;

// A wide batch has its assets' states in local memory.
double slowdown(const Batch& batch) { return is_wide(batch) ? 3 : 1; }

// In cost a second.
double multiprocessor_speed(const GpuRates& rates, StepInstructions step) {
  return rates.clock / std::max(step.doubles / rates.double_lanes, step.singles / rates.single_lanes);
}

double multiprocessor_speed(const GpuRates& rates, const Batch& batch) {
  return multiprocessor_speed(rates, batch.is_single ? in_single : in_double) / slowdown(batch);
}

}  // namespace

Pace GpuRates::pace() const {
  return {multiprocessors * multiprocessor_speed(*this, in_double), u64{2} * multiprocessors};
}

double GpuRates::shortest_seconds(const Batch& batch) const {
  return std::max(batch.lane_cost() * lone_thread_cycles * slowdown(batch) / clock,
                  batch.tile_cost() / multiprocessor_speed(*this, batch));
}

double GpuRates::seconds(const Batch& batch, double cost) const {
  return std::max(cost / (multiprocessors * multiprocessor_speed(*this, batch)), shortest_seconds(batch));
}

double GpuRates::seconds(std::span<const Work> work) const {
  double when_full = 0;
  double longest_tile = 0;
  for (const Work& item : work) {
    when_full += item.cost() / (multiprocessors * multiprocessor_speed(*this, *item.batch));
    longest_tile = std::max(shortest_seconds(*item.batch), longest_tile);
  }
  return 1e-4 + 5e-6 * static_cast<double>(work.size()) + std::max(when_full, longest_tile);
}

double GpuRates::launch_cost() const { return launch_seconds * pace().speed; }

u64 GpuRates::launch_tiles(const Batch& batch, u32 streams) const {
  const double tile_seconds = batch.tile_cost() / multiprocessor_speed(*this, batch);
  const double at_once = std::clamp(std::floor(longest_wave_seconds / tile_seconds), 1.0, full_tiles);
  return static_cast<u64>(std::max(multiprocessors * std::max(launch_seconds / tile_seconds, at_once / streams), 1.0));
}

}  // namespace lockstep
