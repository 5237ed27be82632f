// Finds what ran out of memory, in a way that all ranks agree on, so that the rest of the call can go on.
#include "engine/run/runner.hpp"

namespace lockstep {

bool Runner::fits_here(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const OutOfGpuMemory& error) {
    run_.gpu_failure = error.what();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): as for the GPU's memory
  }
  progress_.recover();
  return false;
}

bool Runner::fits_in_memory(const std::function<void()>& action) {
  std::int64_t has_failed = fits_here(action) ? 0 : 1;
  rounds_.unite({&has_failed, 1});
  return has_failed == 0;
}

std::vector<std::size_t> Runner::those_out_of_memory(std::size_t count,
                                                     const std::function<void(std::size_t)>& action) {
  Chores chores(
      count, [&](std::size_t i, Progress&) { action(i); }, threads(), progress_);
  return finish(chores);
}

std::vector<std::size_t> Runner::finish(Chores& chores) {
  std::vector<std::int64_t> are_undone = chores.finish(progress_);
  if (are_undone.empty()) return {};
  rounds_.unite(are_undone);
  std::vector<std::size_t> failed;
  for (std::size_t i = 0; i < are_undone.size(); ++i) {
    if (are_undone[i] != 0) failed.push_back(i);
  }
  return failed;
}

void Runner::give_up() {
  held_.clear();
  throw AgreedOutOfMemory();
}

void Runner::within_memory(const std::function<void()>& action) {
  if (!fits_in_memory(action)) give_up();
}

void Runner::finish_within_memory(Chores& chores) {
  if (!finish(chores).empty()) give_up();
}

void Runner::for_each(std::size_t count, const std::function<void(std::size_t)>& action) {
  within_memory([&] { threads().for_each(count, action, progress_); });
}

}  // namespace lockstep
