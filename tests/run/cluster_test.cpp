// Any number of ranks gives the stored digests. Here the ranks are threads; tests/cli has those of MPI.
#include <barrier>
#include <future>

#include "tests/support/known_jobs.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

struct Meeting {
  std::vector<std::vector<std::int64_t>> given;
  std::barrier<> barrier{std::ssize(given)};
};

class ThreadRank final : public Cluster {
 public:
  ThreadRank(Meeting& meeting, int rank) : meeting_(meeting), rank_(rank) {}

  // A rank that throws must not leave the others waiting.
  ~ThreadRank() override { meeting_.barrier.arrive_and_drop(); }

  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(meeting_.given.size()); }

  void reduce(std::span<std::int64_t> values, Reduction reduction) override {
    meeting_.given[rank_].assign(values.begin(), values.end());
    meeting_.barrier.arrive_and_wait();
    for (int other = 0; other < size(); ++other) {
      for (std::size_t i = 0; other != rank_ && i < values.size(); ++i) {
        const std::int64_t theirs = meeting_.given[other].at(i);
        values[i] = reduction == Reduction::sum ? values[i] + theirs : std::max(values[i], theirs);
      }
    }
    meeting_.barrier.arrive_and_wait();
  }

 private:
  Meeting& meeting_;
  int rank_;
};

void expect_digests_on(const std::vector<Device>& ranks, const std::vector<KnownJob>& jobs) {
  Meeting meeting = {std::vector<std::vector<std::int64_t>>(ranks.size())};
  std::vector<std::future<void>> running(ranks.size());
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    running[rank] = std::async(std::launch::async, [&, rank] {
      ThreadRank cluster(meeting, rank);
      Engine engine({.device = ranks[rank], .threads = 1});
      for (const KnownJob& known : jobs) {
        const Results results = engine.price(known.job, {.cluster = &cluster});
        EXPECT_EQ(results.digest, known.digest) << known.name << " on " << ranks.size();
        EXPECT_EQ(results.run.gpu_ranks, std::count(ranks.begin(), ranks.end(), Device::cuda));
      }
    });
  }
  for (std::future<void>& rank : running) rank.get();
}

TEST(Cluster, AnyNumberOfRanksGivesTheStoredDigests) {
  const std::vector<KnownJob> jobs = known_jobs();
  for (const std::size_t size : {1, 2, 3, 7}) expect_digests_on(std::vector(size, Device::cpu), jobs);
}

using GpuCluster = Gpu;

TEST_F(GpuCluster, MixedRanksGiveTheStoredDigests) {
  for (const bool long_runs : {false, true})
    expect_digests_on({Device::cpu, Device::cuda, Device::cpu}, known_jobs(long_runs));
}

// Only the GPU's rank has time to book waves ahead.
TEST_F(GpuCluster, MixedRanksKeepInStepThroughManyWaves) {
  const Job job = many_stocks();
  expect_digests_on({Device::cpu, Device::cuda}, {{.name = "many stocks", .job = job, .digest = price(job).digest}});
}

}  // namespace
}  // namespace lockstep::test
