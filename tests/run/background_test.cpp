// What the host's threads do while a GPU runs or a kernel compiles.
#include <condition_variable>
#include <set>

#include "engine/analyses/rehearsal.hpp"
#include "engine/cuda/source.hpp"
#include "tests/support/rehearsed.hpp"

namespace lockstep::test {
namespace {

TEST(Chores, EachIsDoneOnceWhetherOrNotTheyWereStarted) {
  ThreadPool threads(3);
  for (const bool is_started : {false, true}) {
    Progress progress;
    std::vector<std::atomic<int>> times(100);
    Chores chores(
        times.size(), [&](std::size_t i, Progress&) { ++times[i]; }, threads, progress);
    if (is_started) chores.start();
    EXPECT_THAT(chores.finish(progress), testing::Each(0));
    EXPECT_EQ(std::ranges::count(times, 1, [](const auto& count) { return count.load(); }), 100);
  }
}

TEST(Chores, OneThatFindsNoMemoryIsTriedAloneAndThenReported) {
  ThreadPool threads(1);
  Progress progress;
  bool has_failed = false;
  const auto action = [&](std::size_t i, Progress&) {
    if (i == 2 || (i == 0 && !std::exchange(has_failed, true))) throw std::bad_alloc();
  };
  Chores chores(4, action, threads, progress);
  chores.start();
  EXPECT_THAT(chores.finish(progress), testing::ElementsAre(0, 0, 1, 0));
}

// Both threads are on chores that go on until another thread has helped the caller with its own.
TEST(Chores, ThoseInTheBackgroundMakeWayForUrgentOnes) {
  ThreadPool threads(2);
  Progress progress;
  std::mutex mutex;
  std::condition_variable has_changed;
  std::set<std::thread::id> on_background;
  std::set<std::thread::id> on_urgent;
  const auto join = [&](std::set<std::thread::id>& crew) {
    const std::lock_guard lock(mutex);
    crew.insert(std::this_thread::get_id());
    has_changed.notify_all();
  };
  const auto has_two = [&](const std::set<std::thread::id>& crew, std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex);
    return has_changed.wait_for(lock, patience, [&] { return crew.size() >= 2; });
  };
  const auto linger = [&](std::size_t, Progress&) {
    join(on_background);
    has_two(on_urgent, std::chrono::milliseconds(1));
  };
  Chores background(1'000'000, linger, threads, progress, Priority::background);
  background.start();
  ASSERT_TRUE(has_two(on_background, std::chrono::seconds(30)));
  const auto meet = [&](std::size_t, Progress&) {
    join(on_urgent);
    EXPECT_TRUE(has_two(on_urgent, std::chrono::seconds(30)));
  };
  Chores(2, meet, threads, progress).finish(progress);
}

TEST(Rehearsal, ForeseesEveryShapeOfABooksGreeks) {
  const Job job = read_job(source_file("tests/jobs/desk.yaml"));
  std::set<std::string> unforeseen;
  rehearse(job, [&](const Batch& batch) { unforeseen.insert(shape_key(batch)); });
  ASSERT_GE(unforeseen.size(), 3 * job.size());

  Processors processors({.device = Device::cpu, .threads = 2});
  std::mutex mutex;
  std::condition_variable has_seen;
  Rehearsal rehearsal(job.book(), processors);
  rehearsal.start([&](std::span<const Work> work) {
    const std::lock_guard lock(mutex);
    for (const Work& item : work) unforeseen.erase(shape_key(*item.batch));
    has_seen.notify_one();
  });
  std::unique_lock lock(mutex);
  EXPECT_TRUE(has_seen.wait_for(lock, std::chrono::minutes(1), [&] { return unforeseen.empty(); }));
}

}  // namespace
}  // namespace lockstep::test
