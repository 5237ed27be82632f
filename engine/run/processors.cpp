// The choice of a device, and the sharing of work between several. The figures here decide only where work runs, and
// so cannot change a result.
#include "engine/run/processors.hpp"

#include <sched.h>

#include "engine/cpu/backend.hpp"
#include "engine/cpu/simd.hpp"
#include "engine/cpu/training.hpp"
#include "engine/exercise/boundary.hpp"
#include "engine/job/place.hpp"
#include "numerics/float_environment.hpp"

namespace lockstep {
namespace {

constexpr double gpu_start_seconds = 0.8;

// With several devices, pieces grow from the first length to the longest, and shrink to it again towards the end.
constexpr double first_piece_seconds = 1e-3;
constexpr double longest_piece_seconds = 0.5;

const EngineOptions& checked(const EngineOptions& options) {
  Faults faults;
  const Place place(faults, "");
  place["threads"].within(options.threads, 0, 1024);
  place["block_size"].within(options.block_size, 0, 1024);
  place["cuda_streams"].within(options.cuda_streams, 0, 32);
  if (!faults.empty()) throw JobError(faults.list());
  return options;
}

}  // namespace

int usable_cores() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

Processors::Processors(const EngineOptions& options)
    : device_(checked(options).device),
      simd_(choose_simd(options.simd)),
      stages_(stages_of(simd_)),
      threads_(options.threads > 0 ? options.threads : usable_cores()) {
  const std::size_t count = device_ == Device::all ? this_machine().gpus.size() : (device_ == Device::cpu ? 0 : 1);
  for (EngineOptions one = options; gpus_.size() < count;) {
    if (device_ == Device::all) one.gpu = static_cast<int>(gpus_.size());
    SharedGpu& gpu = gpus_.emplace_back(one, stages_, threads_.size());
    Progress unwatched;
    if (device_ != Device::automatic) gpu_paces_.push_back(gpu.use(unwatched, std::mem_fn(&GpuBackend::pace)));
  }
}

Run Processors::describe() const {
  std::string names = device_ == Device::cuda ? gpus_.front().name() : "cpu";
  for (std::size_t i = 0; device_ == Device::all && i < gpus_.size(); ++i) names.append("+").append(gpus_[i].name());
  return {names, std::string(to_string(simd_)), threads_.size()};
}

Pace Processors::cpu_pace(int threads) const {
  return {threads * (simd_ == Simd::avx512 ? 6e8 : (simd_ == Simd::scalar ? 2e7 : 2.5e8)), static_cast<u64>(threads)};
}

Pace Processors::pace() const {
  std::vector<Pace> paces = gpu_paces_;
  if (device_ != Device::cuda) paces.push_back(cpu_pace(threads_.size()));
  return total(paces);
}

// With no device named, it is the GPU's if that should finish first. A GPU adds to the tallies only once all its work
// is done, so the CPU can then take over from one that fails.
template <class Task, class Action>
bool Processors::is_done_on_gpu(const Task& task, double cost, Usage& usage, const Action& action) {
  if (gpus_.empty()) return false;
  SharedGpu& shared = gpus_.front();
  if (device_ != Device::automatic) {
    shared.use(usage.progress, action);
    return true;
  }
  const double speed = cpu_pace(threads_.size()).speed;
  const double now = cost / speed;
  const double later = usage.cost_to_come / speed;
  const bool is_worth_a_look = shared.is_open() ? now > 1e-4 : now + later > gpu_start_seconds;
  if (gpu_is_absent_ || !is_worth_a_look || !usage.run.gpu_failure.empty()) return false;
  bool was_found = false;
  try {
    return shared.use(usage.progress, [&](GpuBackend& gpu) {
      was_found = true;
      const auto [compiling, running] = gpu.expected_seconds(task);
      if (running > now || compiling + running > now + later) return false;
      action(gpu);
      usage.run.device = shared.name();
      return true;
    });
  } catch (const DeviceError& error) {
    gpu_is_absent_ = !was_found && this_machine().gpus.empty();
    if (!gpu_is_absent_) usage.run.gpu_failure = error.what();
    return false;
  }
}

void Processors::run(std::span<const Work> work, Usage& usage) {
  if (work.empty()) return;
  if (device_ == Device::all && !gpus_.empty()) return run_on_all(work, usage.progress);
  if (is_done_on_gpu(work, cost_of(work), usage, [&](GpuBackend& gpu) { gpu.run(work, usage.progress); })) return;
  run_on_cpu(work, stages_, threads_, threads_.size(), usage.progress);
}

Rule Processors::find_rule(const BookedTrade& trade, const MarketData& market, Usage& usage) {
  if (has_boundary(trade)) return find_boundary(trade, market, stages_, threads_, usage.progress);
  const Training training(trade, market, stages_, usage.progress);
  Rule rule;
  if (is_done_on_gpu(training, training.cost(), usage,
                     [&](GpuBackend& gpu) { rule = gpu.train(training, usage.progress); })) {
    return rule;
  }
  return train_on_cpu(training, training.tiles(), stages_, threads_, usage.progress);
}

void Processors::run_on_all(std::span<const Work> work, Progress& progress) {
  // Each GPU needs a thread to feed it.
  const int cpu_threads = std::max(1, threads_.size() - static_cast<int>(gpus_.size()));
  std::vector<Pace> paces = gpu_paces_;
  paces.push_back(cpu_pace(cpu_threads));
  std::mutex mutex;
  WorkQueue queue(work);
  const auto serve = [&](Pace& pace, const std::function<void(std::span<const Work>)>& run_piece) {
    const PrivateWork own(work);
    std::unique_lock lock(mutex);
    for (double seconds = first_piece_seconds; !queue.empty(); seconds = std::min(4 * seconds, longest_piece_seconds)) {
      const double half_of_rest = queue.remaining_cost() / total(paces).speed / 2;
      const std::vector<Work> piece = queue.take(
          {pace.speed * std::clamp(half_of_rest, first_piece_seconds, seconds), pace.busy_tiles}, own.work());
      lock.unlock();
      const Stopwatch watch;
      run_piece(piece);
      lock.lock();
      pace.measure(cost_of(piece), watch.seconds());
    }
    own.deliver();
  };
  const auto feed = [&](std::size_t i) {
    const DefaultFloatEnvironment environment;
    progress.share_failure([&] {
      serve(paces[i], [&](auto piece) { gpus_[i].use(progress, [&](GpuBackend& gpu) { gpu.run(piece, progress); }); });
    });
  };
  std::vector<std::future<void>> feeders;  // each waits for its thread as it is destroyed
  progress.share_failure([&] {
    for (std::size_t i = 0; i < gpus_.size(); ++i) feeders.push_back(std::async(std::launch::async, feed, i));
    serve(paces.back(), [&](auto piece) { run_on_cpu(piece, stages_, threads_, cpu_threads, progress); });
    for (std::future<void>& feeder : feeders) {
      progress.wait_for(feeder);
      feeder.get();
    }
  });
}

}  // namespace lockstep
