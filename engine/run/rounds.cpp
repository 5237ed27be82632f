// The length of a round, and each rank's share of it.
#include "engine/run/rounds.hpp"

#include "engine/run/ranks.hpp"

namespace lockstep {
namespace {

// The first rounds are short, since the speeds are still guesses.
constexpr double first_round_seconds = 0.02;
constexpr double longest_round_seconds = 0.9;

}  // namespace

Rounds::Rounds(Processors& processors, Usage& usage, const Control& control)
    : processors_(processors),
      usage_(usage),
      cluster_(control.cluster),
      is_limited_(cluster_ != nullptr || !control.checkpoint.empty()),
      paces_(cluster_ != nullptr ? gather(*cluster_, processors.pace()) : std::vector{processors.pace()}),
      seconds_(first_round_seconds) {}

// Several tiles for each thread, so that few stand idle at the end of a round of long paths.
WorkBudget Rounds::budget() const {
  return is_limited_ ? WorkBudget{total(paces_).speed * seconds_, 2 * total(paces_).busy_tiles} : WorkBudget();
}

// Every rank makes the same cuts.
std::vector<Work> Rounds::own_share(std::span<const Work> work) const {
  WorkQueue queue(work);
  for (int rank = 0;; ++rank) {
    const double share = paces_[rank].speed / total(std::span(paces_).subspan(rank)).speed;
    const WorkBudget budget = rank + 1 == cluster_->size() ? WorkBudget() : WorkBudget{share * queue.remaining_cost()};
    std::vector<Work> taken = queue.take(budget, work);
    if (rank == cluster_->rank()) return taken;
  }
}

void Rounds::run(std::span<const Work> work) {
  if (work.empty()) return;
  usage_.cost_to_come -= cost_of(work);
  const auto run_own = [&](std::span<const Work> own, Pace pace) {
    const Stopwatch watch;
    processors_.run(own, usage_);
    pace.measure(cost_of(own), watch.seconds());
    return pace;
  };
  if (cluster_ == nullptr) {
    paces_[0] = run_own(work, paces_[0]);
  } else {
    PrivateWork round(work);
    const std::vector<Work> own = own_share(round.work());
    const Pace pace = run_own(own, paces_[cluster_->rank()]);
    add_across(*cluster_, round);
    round.deliver();
    paces_ = gather(*cluster_, pace);
    usage_.progress.advance(cost_of(work) - cost_of(own));
  }
  seconds_ = std::min(4 * seconds_, longest_round_seconds);
}

void Rounds::run_extra(const Work& work) {
  usage_.cost_to_come += work.cost();
  usage_.progress.expect(work.cost());
  for (WorkQueue queue({&work, 1}); !queue.empty();) run(queue.take(budget(), {&work, 1}));
  if (work.tallies->is_out_of_memory()) throw AgreedOutOfMemory();
}

PanelSums Rounds::run_panels(const PanelTask& task, u64& done) {
  const u64 first = done;
  const u64 count = budget().take(task.tile_cost, task.tiles() - first);
  done += count;
  const int rank = cluster_ != nullptr ? cluster_->rank() : 0;
  const auto tiles_before = [&](std::size_t ranks) {
    const double share = total(std::span(paces_).first(ranks)).speed / total(paces_).speed;
    return static_cast<u64>(std::llround(share * static_cast<double>(count)));
  };
  const PanelWork own = {task, {first + tiles_before(rank), tiles_before(rank + 1) - tiles_before(rank)}};
  const double cost = PanelWork{task, {first, count}}.cost();
  usage_.cost_to_come -= cost;

  const Stopwatch watch;
  std::optional<PanelSums> sums;
  try {
    sums = own.tiles.count != 0 ? processors_.run_panels(own, usage_) : PanelSums(task);
  } catch (const OutOfGpuMemory& error) {
    usage_.run.gpu_failure = error.what();
  } catch (const std::bad_alloc&) {
    usage_.progress.recover();
  }
  paces_[rank].measure(own.cost(), watch.seconds());
  std::int64_t has_failed = sums ? 0 : 1;
  unite({&has_failed, 1});
  if (has_failed != 0) throw AgreedOutOfMemory();
  if (cluster_ != nullptr) {
    add_across(*cluster_, *sums);
    paces_ = gather(*cluster_, paces_[rank]);
    usage_.progress.advance(cost - own.cost());
  }
  seconds_ = std::min(4 * seconds_, longest_round_seconds);
  return std::move(*sums);
}

void Rounds::meet() {
  if (cluster_ != nullptr) cluster_->reduce({}, Cluster::Reduction::sum);
}

void Rounds::unite(std::span<std::int64_t> flags) {
  if (cluster_ != nullptr) cluster_->reduce(flags, Cluster::Reduction::maximum);
}

void Rounds::finish() {
  if (cluster_ == nullptr) return;
  std::int64_t gpu_ranks = usage_.run.device == "cpu" ? 0 : 1;
  cluster_->reduce({&gpu_ranks, 1}, Cluster::Reduction::sum);
  usage_.run.ranks = cluster_->size();
  usage_.run.gpu_ranks = static_cast<int>(gpu_ranks);
}

}  // namespace lockstep
