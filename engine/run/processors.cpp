// The choice of a device, and the sharing of work between several. The figures here decide only where work runs, and
// so cannot change a result.
#include "engine/run/processors.hpp"

#include "engine/base/place.hpp"
#include "engine/cpu/backend.hpp"
#include "engine/cpu/panels.hpp"
#include "engine/cpu/particles.hpp"
#include "engine/cpu/simd.hpp"
#include "engine/cpu/training.hpp"
#include "engine/exercise/boundary.hpp"
#include "engine/exercise/training.hpp"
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

void add_cause(std::string& causes, const SharedGpu& gpu, const DeviceError& error) {
  const std::string_view cause = error.what();
  if (!causes.empty()) causes += "; ";
  causes += cause.starts_with("cuda:") ? std::string(cause) : fmt::format("{} failed: {}", gpu.name(), cause);
}

u64 tiles_of(std::span<const Work> work) {
  u64 tiles = 0;
  for (const Work& item : work) tiles += item.tiles;
  return tiles;
}

}  // namespace

void Usage::give_up(const SharedGpu& gpu, const DeviceError& error) {
  failed_gpus.insert(&gpu);
  add_cause(run.gpu_failure, gpu, error);
}

Processors::Processors(const EngineOptions& options)
    : device_(checked(options).device),
      simd_(choose_simd(options.simd)),
      stages_(stages_of(simd_)),
      threads_(options.threads > 0 ? options.threads : cores_) {
  const std::size_t count = device_ == Device::all ? this_machine().gpus.size() : (device_ == Device::cpu ? 0 : 1);
  for (std::size_t i = 0; i < count; ++i) {
    EngineOptions one = options;
    if (device_ == Device::all) one.gpu = static_cast<int>(i);
    SharedGpu& gpu = gpus_.emplace_back(one, stages_, threads_.size());
    try {
      Progress unwatched;
      if (device_ != Device::automatic) gpu_paces_.push_back(gpu.use(unwatched, std::mem_fn(&GpuBackend::pace)));
    } catch (const DeviceError& error) {
      if (device_ != Device::all) throw;
      add_cause(left_out_, gpu, error);
      gpus_.pop_back();
    }
  }
}

Run Processors::describe() const {
  std::string names = device_ == Device::cuda ? gpus_.front().name() : "cpu";
  for (std::size_t i = 0; device_ == Device::all && i < gpus_.size(); ++i) names.append("+").append(gpus_[i].name());
  return {.device = names, .simd = std::string(to_string(simd_)), .threads = threads_.size(), .gpu_failure = left_out_};
}

// The rates are those of docs/performance.md. Threads beyond the cores add nothing.
Pace Processors::cpu_pace(int threads) const {
  const double one_core = simd_ == Simd::avx512 ? 5e8 : (simd_ == Simd::scalar ? 2e7 : 2.5e8);
  return {std::min(threads, cores_) * one_core, static_cast<u64>(threads)};
}

Pace Processors::pace() const {
  std::vector<Pace> paces = gpu_paces_;
  if (device_ != Device::cuda) paces.push_back(cpu_pace(threads_.size()));
  return total(paces);
}

// With no device named, it is the GPU's if that should finish first. A GPU adds to the tallies only once all its work
// is done, so the CPU can then take over from one that fails.
template <class Task, class Action>
bool Processors::is_done_on_gpu(const Task& task, double cost, u64 tiles, Usage& usage, const Action& action) {
  if (gpus_.empty() || usage.failed_gpus.contains(&gpus_.front())) return false;
  SharedGpu& shared = gpus_.front();
  const bool chooses = device_ == Device::automatic;
  const double now = cost / cpu_pace(static_cast<int>(std::min<u64>(threads_.size(), tiles))).speed;
  const double later = usage.cost_to_come / cpu_pace(threads_.size()).speed;
  const bool is_worth_a_look = shared.is_open() ? now > 1e-4 : now + later > gpu_start_seconds;
  if (chooses && (gpu_is_absent_ || !is_worth_a_look)) return false;
  bool was_found = false;
  try {
    return shared.use(usage.progress, [&](GpuBackend& gpu) {
      was_found = true;
      if (chooses) {
        const auto [compiling, running] = gpu.expected_seconds(task);
        if (running > now || compiling + running > now + later) return false;
      }
      action(gpu);
      if (chooses) usage.run.device = shared.name();
      return true;
    });
  } catch (const DeviceError& error) {
    if (device_ == Device::cuda) throw;
    gpu_is_absent_ = !was_found && this_machine().gpus.empty();
    if (!gpu_is_absent_) usage.give_up(shared, error);
    return false;
  } catch (const std::bad_alloc&) {
    return false;  // in a kernel's trial; the CPU finds which trade it was
  }
}

void Processors::run(std::span<const Work> work, Usage& usage) {
  if (work.empty()) return;
  if (usage.rehearse) return usage.rehearse(work);
  if (device_ == Device::cuda) return run_on_gpu(work, usage);
  if (device_ == Device::all && !gpus_.empty()) return run_on_all(work, usage);
  const auto run_there = [&](GpuBackend& gpu) { gpu.run(work, usage.progress, usage.on_compiling); };
  if (is_done_on_gpu(work, cost_of(work), tiles_of(work), usage, run_there)) return;
  run_on_cpu(work, stages_, threads_, threads_.size(), usage.progress);
}

Rule Processors::find_rule(const BookedTrade& trade, const MarketData& market, Usage& usage) {
  if (has_lattice(trade, market)) return find_boundary(trade, market, stages_, threads_, usage.progress);
  const Training training(trade, market, stages_);
  const RegressionTask& task = training;
  Rule rule;
  const auto train_there = [&](GpuBackend& gpu) { rule = gpu.train(std::array{&task}, usage.progress).front(); };
  if (is_done_on_gpu(training, training.cost(), training.tiles(), usage, train_there)) return rule;
  return train_on_cpu(training, training.tiles(), stages_, threads_, usage.progress);
}

std::vector<double> Processors::run_particles(const ParticleTask& task, Usage& usage) {
  std::vector<double> means;
  const auto run_there = [&](GpuBackend& gpu) { means = gpu.run_particles(task, usage.progress); };
  try {
    if (is_done_on_gpu(task, task.cost(), particle_threads(task), usage, run_there)) return means;
  } catch (const OutOfGpuMemory& error) {
    usage.run.gpu_failure = error.what();
  }
  return run_particles_on_cpu(task, stages_, threads_, usage.progress);
}

PanelSums Processors::run_panels(const PanelWork& work, Usage& usage) {
  std::optional<PanelSums> sums;
  const auto run_there = [&](GpuBackend& gpu) { sums = gpu.run_panels(work, usage.progress); };
  if (work.task.batch != nullptr && is_done_on_gpu(work, work.cost(), work.tiles.count, usage, run_there))
    return std::move(*sums);
  return run_panels_on_cpu(work, stages_, threads_, usage.progress);
}

std::vector<Rule> Processors::train_together(std::span<const TradeInMarket> trades, Usage& usage) {
  if (usage.trains_singly || gpus_.empty() || !gpus_.front().is_open()) return {};
  std::size_t count = 0;
  for (u64 bytes = 0; count < trades.size(); ++count) {
    bytes += training_bytes(*trades[count].trade, *trades[count].market);
    if (bytes > limits::training_bytes / 2) break;
  }
  if (count < 2) return {};
  std::vector<std::optional<Training>> trainings(count);
  std::vector<const RegressionTask*> tasks(count);
  const auto set_up = [&](std::size_t i) {
    tasks[i] = &trainings[i].emplace(*trades[i].trade, *trades[i].market, stages_);
  };
  threads_.for_each(count, set_up, usage.progress);
  std::vector<Rule> rules;
  is_done_on_gpu(*tasks.front(), tasks.front()->cost(), tasks.front()->tiles(), usage, [&](GpuBackend& gpu) {
    try {
      rules = gpu.train(tasks, usage.progress);
    } catch (const OutOfGpuMemory&) {  // NOLINT(bugprone-empty-catch): they may yet fit one at a time
    }
  });
  usage.trains_singly = rules.empty();
  return rules;
}

// Short of memory, it halves the work until it has found what does not fit.
void Processors::run_on_gpu(std::span<const Work> work, Usage& usage) {
  try {
    return gpus_.front().use(usage.progress,
                             [&](GpuBackend& gpu) { gpu.run(work, usage.progress, usage.on_compiling); });
  } catch (const OutOfGpuMemory& error) {
    if (work.size() == 1) usage.run.gpu_failure = error.what();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): as for the GPU's memory
  }
  if (work.size() == 1) return work.front().tallies->mark_out_of_memory();
  run_on_gpu(work.first(work.size() / 2), usage);
  run_on_gpu(work.subspan(work.size() / 2), usage);
}

// The CPU finishes the piece of a GPU that fails, and the other devices share the rest.
void Processors::run_on_all(std::span<const Work> work, Usage& usage) {
  Progress& progress = usage.progress;
  // Each GPU needs a thread to feed it.
  const int cpu_threads = std::max(1, threads_.size() - static_cast<int>(gpus_.size()));
  std::vector<Pace> paces = gpu_paces_;
  paces.push_back(cpu_pace(cpu_threads));
  std::mutex mutex;
  WorkQueue queue(work);
  const auto on_cpu = [&](std::span<const Work> piece) { run_on_cpu(piece, stages_, threads_, cpu_threads, progress); };
  const auto serve = [&](Pace& pace, const SharedGpu* gpu,
                         const std::function<void(std::span<const Work>)>& run_piece) {
    const PrivateWork own(work);
    std::unique_lock lock(mutex);
    for (double seconds = first_piece_seconds; !queue.empty() && !usage.failed_gpus.contains(gpu);
         seconds = std::min(4 * seconds, longest_piece_seconds)) {
      const double half_of_rest = queue.remaining_cost() / total(paces).speed / 2;
      const std::vector<Work> piece = queue.take(
          {pace.speed * std::clamp(half_of_rest, first_piece_seconds, seconds), pace.busy_tiles}, own.work());
      lock.unlock();
      const Stopwatch watch;
      run_piece(piece);
      lock.lock();
      pace.measure(cost_of(piece), watch.seconds());
    }
    pace.speed = 0;
    own.deliver();
  };
  const auto feed = [&](std::size_t i) {
    const DefaultFloatEnvironment environment;
    const auto on_gpu = [&](std::span<const Work> piece) {
      try {
        gpus_[i].use(progress, [&](GpuBackend& gpu) { gpu.run(piece, progress, {}); });
      } catch (const DeviceError& error) {
        on_cpu(piece);
        const std::lock_guard lock(mutex);
        usage.give_up(gpus_[i], error);
      } catch (const std::bad_alloc&) {
        on_cpu(piece);
      }
    };
    progress.share_failure([&] { serve(paces[i], &gpus_[i], on_gpu); });
  };
  std::vector<std::future<void>> feeders;  // each waits for its thread as it is destroyed
  progress.share_failure([&] {
    for (std::size_t i = 0; i < gpus_.size(); ++i) feeders.push_back(std::async(std::launch::async, feed, i));
    serve(paces.back(), nullptr, on_cpu);
    for (std::future<void>& feeder : feeders) {
      progress.wait_for(feeder);
      feeder.get();
    }
  });
}

}  // namespace lockstep
