// The way through: group the trades, lay out batches, run them on a processor, and finish the rows.
#include "lockstep/engine.hpp"

#include <utility>

#include "engine/batch_run.hpp"
#include "engine/cpu/backend.hpp"
#include "engine/cpu/simd.hpp"
#include "engine/cuda/backend.hpp"

#include "engine/report/explain.hpp"
#include "engine/report/rows.hpp"
#include "numerics/float_environment.hpp"

namespace lockstep {
namespace {

// A large book is priced a part at a time, so that its batches and tallies take about this much memory.
constexpr std::size_t part_bytes = 128 * limits::mebibyte;

int core_count() { return static_cast<int>(std::max(1U, std::thread::hardware_concurrency())); }

const EngineOptions& checked(const EngineOptions& options) {
  Faults faults;
  const Place place(faults, "");
  place["threads"].within(options.threads, 0, 1024);
  place["block_size"].within(options.block_size, 0, 1024);
  place["cuda_streams"].within(options.cuda_streams, 0, 32);
  if (!faults.empty()) throw JobError(faults.list());
  return options;
}

// Takes groups from the front until they fill a part.
std::span<const Group> next_part(std::span<const Group>& groups) {
  std::size_t count = 0;
  for (std::size_t bytes = 0; count < groups.size() && bytes < part_bytes; ++count) bytes += groups[count].bytes;
  return std::exchange(groups, groups.subspan(count)).first(count);
}

}  // namespace

class Engine::Impl {
 public:
  explicit Impl(const EngineOptions& options)
      : options_(checked(options)),
        simd_(choose_simd(options.simd)),
        stages_(stages_of(simd_)),
        threads_(options.threads > 0 ? options.threads : core_count()) {
    if (options.device == Device::cuda) gpu_ = open_gpu(options_, stages_, threads_);
  }

  Results price(const Book& book, const Control& control) {
    const std::lock_guard lock(mutex_);
    const DefaultFloatEnvironment environment;
    const auto start = std::chrono::steady_clock::now();
    Results results;
    results.run = {options_.device == Device::cuda ? gpu_name() : "cpu", std::string(to_string(simd_)),
                   threads_.size()};
    results.rows.reserve(book.trades.size());
    for (const BookedTrade& trade : book.trades) results.rows.push_back(start_row(trade, results.rows.size()));

    const std::vector<Group> groups = group_trades(book);
    double cost = 0;
    for (const Group& group : groups) {
      cost += group.path_cost * static_cast<double>(book.trades[group.members[0][0]].sampling.paths());
    }
    Progress progress(control, cost);
    for (std::span<const Group> rest = groups; !rest.empty();) price_part(next_part(rest), book, progress, results);

    results.digest = digest(results.rows);
    results.run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return results;
  }

  const Stages& stages() const { return stages_; }

 private:
  std::string gpu_name() const { return fmt::format("cuda:{}", options_.gpu); }

  void price_part(std::span<const Group> groups, const Book& book, Progress& progress, Results& results) {
    std::vector<std::unique_ptr<BatchRun>> runs(groups.size());
    threads_.for_each(groups.size(), [&](std::size_t i) {
      progress.advance(0);
      runs[i] = std::make_unique<BatchRun>(groups[i], book, stages_);
    });
    while (!runs.empty()) {
      std::vector<Work> work(runs.size());
      for (std::size_t i = 0; i < runs.size(); ++i) work[i] = runs[i]->next();
      if (prefers_gpu(work)) {
        gpu_->run(work, progress);
        results.run.device = gpu_name();
      } else {
        run_on_cpu(work, stages_, threads_, progress);
      }
      for (const auto& run : runs) run->finish_rows(results.rows);
      std::erase_if(runs, [](const auto& run) { return run->is_over(); });
    }
  }

  bool prefers_gpu(std::span<const Work> work) {
    if (options_.device != Device::automatic) return options_.device == Device::cuda;
    // Rough figures, in seconds: they choose where a job runs, and so cannot change its result.
    constexpr double gpu_start = 0.8;
    const double step = simd_ == Simd::avx512 ? 1.5e-9 : (simd_ == Simd::avx2 ? 4e-9 : 5e-8);
    double on_cpu = 0;
    for (const Work& item : work) on_cpu += item.cost() * step / threads_.size();
    if (!gpu_ && !gpu_is_absent_ && on_cpu > gpu_start) {
      try {
        gpu_ = open_gpu(options_, stages_, threads_);
      } catch (const DeviceError&) {
        gpu_is_absent_ = true;
      }
    }
    return gpu_ && gpu_->expected_seconds(work) < on_cpu;
  }

  EngineOptions options_;
  Simd simd_;
  const Stages& stages_;
  ThreadPool threads_;
  std::unique_ptr<GpuBackend> gpu_;
  bool gpu_is_absent_ = false;
  std::mutex mutex_;
};

Engine::Engine(const EngineOptions& options) : impl_(std::make_unique<Impl>(options)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Results Engine::price(const Job& job, const Control& control) { return impl_->price(job.book(), control); }

Explanation Engine::explain(const Job& job, const std::optional<std::string>& id, std::uint64_t path) const {
  const DefaultFloatEnvironment environment;
  return explain_path(job.book(), id, path, impl_->stages());
}

Machine this_machine() {
  Machine machine = {core_count(), supported_simd(), {}, {}};
  try {
    machine.gpus = list_gpus();
  } catch (const DeviceError& error) {
    machine.why_no_gpu = error.what();
  }
  return machine;
}

}  // namespace lockstep
