// Stores the trace, and steps back through it a tile at a time.
#include "engine/cpu/training.hpp"

#include <sys/mman.h>

#include "engine/base/allowance.hpp"
#include "engine/cpu/calculator.hpp"
#include "engine/cpu/walker.hpp"

namespace lockstep {
namespace {

// Zeros, on huge pages where the system has them: faulting in small ones would take as long as the walk.
class Pages {
 public:
  explicit Pages(u64 count)
      : bytes_(count * sizeof(double)),
        memory_(::mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (memory_ == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr): the system's constant
    ::madvise(memory_, bytes_, MADV_HUGEPAGE);
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { ::munmap(memory_, bytes_); }

  double* at(u64 index) const { return static_cast<double*>(memory_) + index; }

 private:
  u64 bytes_;
  void* memory_;
};

constexpr u64 least_thread_tiles = 16;
constexpr double worth_a_check = 64 << 20;  // bytes

}  // namespace

Rule train_on_cpu(const RegressionTask& training, u64 tiles, const Stages& stages, ThreadPool& threads,
                  Progress& progress) {
  // By date, then tile, so that a step back reads straight through.
  const u64 feature_values = u64{training.features()} * tile_lanes;
  const double bytes = static_cast<double>(tiles * training.tile_values()) * sizeof(double);
  if (bytes > worth_a_check && !could_fill(bytes)) throw std::bad_alloc();
  const Pages trace(tiles * training.tile_values());
  const auto features = [&](u64 date, u64 tile) { return trace.at((date * tiles + tile) * feature_values); };
  const Pages lasting(tiles * lasting_states * tile_lanes);
  const auto helpers = static_cast<int>(std::min<u64>(tiles / least_thread_tiles, threads.size()));

  std::atomic<u64> next = 0;
  const auto walk = [&] {
    Walker walker(training.batch(), stages, tile_pairs, &progress);
    for (u64 tile = next++; tile < tiles; tile = next++) {
      progress.poll();
      walker.seek(tile * tile_pairs);
      u64 date = 0;
      walker.walk([&](u32 /*step*/, const Batch::PlacedEvent* event) {
        if (event == nullptr || event->code->outputs.empty()) return;
        double* row = features(date++, tile);
        for (const u32 output : event->code->outputs) {
          const Operand values = walker.results(output);
          row = values.index_mask != 0 ? std::copy_n(values.values, tile_lanes, row)
                                       : std::fill_n(row, tile_lanes, values[0]);
        }
      });
    }
  };
  threads.run(helpers, walk, progress);

  return training.fit(training.scales(progress), [&](const StepBack& step, std::span<i64> sums) {
    std::mutex mutex;
    std::ranges::fill(sums, 0);
    next = 0;
    const auto step_back = [&] {
      Calculator calculator(training.step_code(), lasting_states + 2 * training.features(), stages);
      std::vector<i64> own(sums.size());
      for (u64 tile = next++; tile < step.tiles_of(tiles); tile = next++) {
        progress.poll();
        double* const states = lasting.at(tile * lasting_states * tile_lanes);
        double* row = std::copy_n(states, lasting_states * tile_lanes, calculator.state(0));
        for (const u32 date : {step.later, step.earlier}) row = std::copy_n(features(date, tile), feature_values, row);
        stages.regress(calculator.run(step.numbers, step.numbers + training.first_column()), training.basis_size(),
                       own.data());
        std::copy_n(calculator.state(0), lasting_states * tile_lanes, states);
      }
      const std::lock_guard lock(mutex);
      for (std::size_t i = 0; i < own.size(); ++i) add_wrapping(sums[i], own[i]);
    };
    threads.run(helpers, step_back, progress);
  });
}

}  // namespace lockstep
