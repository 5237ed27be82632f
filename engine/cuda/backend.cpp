// Provides each batch with a kernel that has been seen to agree with the CPU.
#include "engine/cuda/backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "engine/cpu/panels.hpp"
#include "engine/cpu/particles.hpp"
#include "engine/cpu/training.hpp"
#include "engine/cpu/walker.hpp"
#include "engine/cuda/gpus.hpp"
#include "engine/cuda/kernel_maker.hpp"
#include "engine/cuda/launcher.hpp"
#include "engine/cuda/source.hpp"

namespace lockstep {
namespace {

// An engine that has seen more kernels than this starts again from the disk cache.
constexpr std::size_t most_modules = 1024;

// Half of the 2 s that Windows allows.
constexpr double longest_watched_seconds = 1;

// The panels' kernel interprets its codes. These are for each unit of their cost.
constexpr double panel_slowdown = 3;
constexpr double panel_thread_seconds = 1e-6;

constexpr std::size_t tried_trades = 8;  // of a netting set

Tuning tuning_for(const EngineOptions& options, const Gpu& gpu) {
  Tuning tuning;
  tuning.tape_bytes = std::max<u64>(tuning.tape_bytes, gpu.memory_bytes / 32);
  tuning.rates = rates_of(options.gpu);
  if (options.gpu_memory_bytes > 0) tuning.memory_limit = options.gpu_memory_bytes;
  if (options.cuda_streams > 0) tuning.streams = options.cuda_streams;
  if (options.block_size > 0) {
    tuning.twister_jump_block = options.block_size;
    // The hardware runs whole warps whatever is asked for, and the pricing kernel uses every lane of them.
    tuning.block_size = divide_up(options.block_size, chunk_lanes) * chunk_lanes;
  }
  return tuning;
}

bool agree(const Tally& a, const Tally& b) {
  return rounded(a.deviations) == rounded(b.deviations) && rounded(a.squares) == rounded(b.squares) &&
         a.paid == b.paid && a.largest_squares == b.largest_squares && a.undefined_chunk == b.undefined_chunk;
}

void add_convoy(const Convoy& convoy, const KernelForm& form, const Module& kernels, const Module* twisters,
                std::vector<KernelWork>& items) {
  for (const Work* member : convoy.members) {
    items.push_back({.work = *member,
                     .kernels = &kernels,
                     .twisters = twisters,
                     .form = form,
                     .follows = member != convoy.members.front(),
                     .varied_asset = convoy.varied.value_or(0)});
  }
}

class CudaBackend final : public GpuBackend {
 public:
  CudaBackend(const EngineOptions& options, const Gpu& gpu, const Stages& stages, int threads)
      : stages_(stages),
        ordinal_(options.gpu),
        tuning_(tuning_for(options, gpu)),
        threads_(std::min(threads, usable_cores())),
        maker_(std::make_shared<KernelMaker>(gpu, tuning_.block_size, threads_)),
        context_(options.gpu) {
    const Context::Scope scope(context_);
    launcher_.emplace(tuning_, context_, threads_);
  }
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): with a context, the driver is loaded
  ~CudaBackend() override {
    const Context::Scope scope(context_);
    launcher_.reset();
    modules_.clear();
  }

  void run(std::span<const Work> work, Progress& progress, const OnCompiling& on_compiling) override {
    const Context::Scope scope(context_);
    for (const Work& item : work) check_watchdog(*item.batch);
    begin_call(progress);
    const std::vector<KernelChoice> choices = maker_->choose(work);
    const std::vector<const KernelChoice*> needed = uncompiled(choices);
    for (const KernelChoice* choice : needed) maker_->compile(*choice->source);
    if (!needed.empty()) {
      if (on_compiling) on_compiling([maker = maker_](std::span<const Work> later) { maker->foresee(later); });
      progress.note_waiting();
    }
    const Module* twisters = load_twisters(work, progress);
    for (const KernelChoice* choice : needed) try_out(*choice, twisters, progress);
    std::vector<KernelWork> items;
    items.reserve(work.size());
    for (const KernelChoice& choice : choices) {
      const Module& kernels = modules_.at(*choice.source);
      for (const Convoy& convoy : choice.convoys) add_convoy(convoy, choice.form, kernels, twisters, items);
    }
    launch([&](Launcher& launcher) { launcher.run(items, progress); }, progress);
  }

  std::vector<Rule> train(std::span<const RegressionTask* const> trainings, Progress& progress) override {
    const Context::Scope scope(context_);
    for (const RegressionTask* training : trainings) check_watchdog(training->batch());
    begin_call(progress);
    std::vector<std::string> sources;
    for (const RegressionTask* training : trainings) {
      if (!is_at_hand(sources.emplace_back(training_source(*training)))) maker_->compile(sources.back());
    }
    std::vector<KernelTraining> items;
    for (std::size_t i = 0; i < trainings.size(); ++i) {
      if (!is_at_hand(sources[i])) try_out(*trainings[i], sources[i], progress);
      items.push_back({trainings[i], trainings[i]->tiles(), &modules_.at(sources[i])});
    }
    return train(items, progress);
  }

  std::vector<double> run_particles(const ParticleTask& task, Progress& progress) override {
    const Context::Scope scope(context_);
    begin_call(progress);
    if (!is_at_hand(particles_source)) try_out(task, progress);
    return run_particles(task, modules_.at(particles_source), progress);
  }

  PanelSums run_panels(const PanelWork& work, Progress& progress) override {
    const Context::Scope scope(context_);
    check_watchdog(*work.task.batch);
    begin_call(progress);
    const PanelCode code(work.task);
    const PanelKernels kernels = load_panel_kernels(work.task, code.slots, progress);
    return run_panels(work, code, kernels, progress);
  }

  std::pair<double, double> expected_seconds(const PanelWork& work) override {
    const Context::Scope scope(context_);
    const double lone_thread = work.task.tile_cost / tile_lanes / work.task.layout.parts * panel_thread_seconds;
    return {is_at_hand(recording_source(*work.task.batch)) ? 0 : 0.7,
            1e-3 + std::max(lone_thread, panel_slowdown * work.cost() / pace().speed)};
  }

  std::pair<double, double> expected_seconds(const ParticleTask& task) override {
    const Context::Scope scope(context_);
    return {is_at_hand(particles_source) ? 0 : 0.5,
            3e-5 * static_cast<double>(task.steps.size()) + task.cost() / pace().speed};
  }

  std::pair<double, double> expected_seconds(const RegressionTask& training) override {
    const Context::Scope scope(context_);
    return {is_at_hand(training_source(training)) ? 0 : 0.5,
            3e-5 * (training.dates() + 3) + tuning_.rates.seconds(training.batch(), training.cost())};
  }

  std::pair<double, double> expected_seconds(std::span<const Work> work) override {
    const Context::Scope scope(context_);
    const std::size_t kernels = uncompiled(maker_->choose(work)).size();
    return {kernels == 0 ? 0 : 0.5 * std::max(1.0, static_cast<double>(kernels) / threads_),
            tuning_.rates.seconds(work)};
  }

  Pace pace() const override { return tuning_.rates.pace(); }
  int ordinal() const override { return ordinal_; }

 private:
  void check_watchdog(const Batch& batch) const {
    if (tuning_.rates.has_watchdog && tuning_.rates.shortest_seconds(batch) > longest_watched_seconds)
      throw DeviceError("this GPU drives a display, whose watchdog would end paths as long as these; use the CPU");
  }

  Launcher& launcher() { return launcher_ ? *launcher_ : launcher_.emplace(tuning_, context_, threads_); }

  void begin_call(Progress& progress) {
    if (launcher_) launcher_->settle_down(progress);
    if (modules_.size() > most_modules) modules_.clear();
  }

  // Short of memory, it lets go of what earlier jobs left, and makes do with one stream and little scratch memory.
  // Nothing may fail once the task has added to the tallies, since the caller would run it again.
  void launch(const std::function<void(Launcher&)>& task, Progress& progress) {
    try {
      task(launcher());
    } catch (const OutOfGpuMemory&) {
      if (launcher_) launcher_->settle_down(progress);
      launcher_.reset();
      Tuning frugal = tuning_;
      frugal.streams = 1;
      frugal.tape_bytes = frugal.scratch_bytes /= 16;
      task(*std::make_unique<Launcher>(frugal, context_, threads_));
    }
  }

  // In memory, or now loaded from the disk cache.
  bool is_at_hand(const std::string& source) {
    if (modules_.contains(source)) return true;
    const std::optional<std::string> cubin = maker_->cache().find(source);
    if (cubin) modules_.emplace(source, *cubin);
    return cubin.has_value();
  }

  // Users bring their own compiler and driver, so a new kernel is kept only if a trial matches the CPU.
  void adopt(const std::string& source, Progress& progress, const std::function<bool(const Module&)>& agrees) {
    const std::shared_future<std::string> compiled = maker_->compile(source);
    progress.wait_for(compiled);
    maker_->finish(source);
    const std::string& cubin = compiled.get();
    Module module(cubin);
    if (!agrees(module)) {
      throw DeviceError("a newly compiled kernel disagrees with the CPU, so it was not used; price on the CPU");
    }
    maker_->cache().keep(source, cubin);
    modules_.emplace(source, std::move(module));
  }

  // Loads what the disk cache has, and returns the rest, once each.
  std::vector<const KernelChoice*> uncompiled(const std::vector<KernelChoice>& choices) {
    std::vector<const KernelChoice*> needed;
    for (const KernelChoice& choice : choices) {
      const auto same = [&](const KernelChoice* other) { return *other->source == *choice.source; };
      if (!is_at_hand(*choice.source) && std::ranges::none_of(needed, same)) needed.push_back(&choice);
    }
    return needed;
  }

  // MT2203's words are checked with the first kernel that reads them. That trial is too short to make a jump.
  const Module* load_twisters(std::span<const Work> work, Progress& progress) {
    const auto uses_them = [](const Work& item) { return is_twister(item.batch->generator); };
    if (std::none_of(work.begin(), work.end(), uses_them)) return nullptr;
    const auto jumps_rightly = [&](const Module& twisters) { return launcher().jumps_rightly(twisters); };
    if (!is_at_hand(twisters_source)) adopt(twisters_source, progress, jumps_rightly);
    return &modules_.at(twisters_source);
  }

  // The trial is of the largest convoy's first tile.
  void try_out(const KernelChoice& choice, const Module* twisters, Progress& progress) {
    std::vector<Work> tiles;
    for (const Work* item : choice.convoys.front().members)
      tiles.push_back({.batch = item->batch, .first_tile = 0, .tiles = 1, .tallies = nullptr, .counters = nullptr});
    PrivateWork expected(tiles);
    for (const Work& tile : expected.work())
      make_walker(*tile.batch, stages_, &progress)->run_tile(0, tile.tallies, tile.counters);
    adopt(*choice.source, progress, [&](const Module& kernels) {
      PrivateWork found(tiles);
      Convoy convoy = {{}, choice.convoys.front().varied};
      for (const Work& tile : found.work()) convoy.members.push_back(&tile);
      std::vector<KernelWork> trial;
      add_convoy(convoy, choice.form, kernels, twisters, trial);
      launch([&](Launcher& launcher) { launcher.run(trial, progress); }, progress);
      // Backends count lost adjoints in their own ways.
      for (PrivateWork* sums : {&found, &expected}) {
        if (tiles[0].batch->sweep) sums->counters()[0] = sums->counters()[0] != 0 ? 1 : 0;
      }
      return std::ranges::equal(found.tallies(), expected.tallies(), agree) &&
             std::ranges::equal(found.counters(), expected.counters());
    });
  }

  void try_out(const RegressionTask& training, const std::string& source, Progress& progress) {
    ThreadPool alone(1);
    const Rule expected = train_on_cpu(training, 1, stages_, alone, progress);
    adopt(source, progress, [&](const Module& kernels) {
      return train(std::array{KernelTraining{&training, 1, &kernels}}, progress).front() == expected;
    });
  }

  void try_out(ParticleTask task, Progress& progress) {
    task.pairs = particle_tile;
    ThreadPool alone(1);
    const std::vector<double> expected = run_particles_on_cpu(task, stages_, alone, progress);
    adopt(particles_source, progress,
          [&](const Module& kernels) { return run_particles(task, kernels, progress) == expected; });
  }

  std::vector<double> run_particles(const ParticleTask& task, const Module& kernels, Progress& progress) {
    std::vector<double> means;
    launch([&](Launcher& launcher) { means = launcher.run_particles(task, kernels, progress); }, progress);
    return means;
  }

  std::string recording_source(const Batch& batch) const {
    return kernel_source(batch, {.block_size = maker_->block_size()});
  }

  // The two kernels can only be tried together, so each new one is tried with the other.
  PanelKernels load_panel_kernels(const PanelTask& task, u32 slots, Progress& progress) {
    const std::string recording = recording_source(*task.batch);
    const std::string valuing = panels_source(slots);
    for (const std::string* source : {&recording, &valuing}) {
      if (!is_at_hand(*source)) maker_->compile(*source);
    }
    const Work paths = {.batch = task.batch, .first_tile = 0, .tiles = 1, .tallies = nullptr, .counters = nullptr};
    const Module* const twisters = load_twisters({&paths, 1}, progress);
    const auto agree = [&](const Module& recorder, const Module& valuer) {
      const PanelTask trial = task.of_first(tried_trades);
      ThreadPool alone(1);
      Progress uncounted = progress.for_helper();
      return run_panels({trial, {0, 1}}, PanelCode(trial), {&recorder, twisters, &valuer}, uncounted) ==
             run_panels_on_cpu({trial, {0, 1}}, stages_, alone, uncounted);
    };
    const auto works_with = [&](const Module& recorder) {
      if (is_at_hand(valuing)) return agree(recorder, modules_.at(valuing));
      adopt(valuing, progress, [&](const Module& valuer) { return agree(recorder, valuer); });
      return true;
    };
    if (!is_at_hand(recording)) adopt(recording, progress, works_with);
    if (!is_at_hand(valuing)) works_with(modules_.at(recording));
    return {&modules_.at(recording), twisters, &modules_.at(valuing)};
  }

  PanelSums run_panels(const PanelWork& work, const PanelCode& code, const PanelKernels& kernels, Progress& progress) {
    std::optional<PanelSums> sums;
    launch([&](Launcher& launcher) { sums = launcher.run_panels(work, code, kernels, progress); }, progress);
    return std::move(*sums);
  }

  std::vector<Rule> train(std::span<const KernelTraining> items, Progress& progress) {
    std::vector<Rule> rules;
    launch([&](Launcher& launcher) { rules = launcher.train(items, progress); }, progress);
    return rules;
  }

  const Stages& stages_;
  int ordinal_;
  Tuning tuning_;
  int threads_;
  std::shared_ptr<KernelMaker> maker_;
  Context context_;
  std::unordered_map<std::string, Module> modules_;  // by source
  std::optional<Launcher> launcher_;
};

}  // namespace

std::unique_ptr<GpuBackend> open_gpu(const EngineOptions& options, const Stages& stages, int threads) {
  const std::vector<Gpu> gpus = list_gpus();
  if (options.gpu < 0 || options.gpu >= std::ssize(gpus)) {
    throw DeviceError(fmt::format("there is no cuda:{}; this machine has {} GPU(s)", options.gpu, gpus.size()));
  }
  const int count = static_cast<int>(gpus.size());
  std::string first_cause;
  for (int turn = 0; turn < (options.device == Device::automatic ? count : 1); ++turn) {
    EngineOptions chosen = options;
    const Gpu& gpu = gpus[chosen.gpu = (options.gpu + turn) % count];
    try {
      if (!gpu.why_unusable.empty()) throw DeviceError(gpu.why_unusable);
      return std::make_unique<CudaBackend>(chosen, gpu, stages, threads);
    } catch (const DeviceError& error) {
      if (turn == 0) first_cause = error.what();
    }
  }
  throw DeviceError(fmt::format("cuda:{} cannot be used: {}", options.gpu, first_cause));
}

}  // namespace lockstep
