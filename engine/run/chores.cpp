// What finds no memory beside the other threads' work gets a second try alone.
#include "engine/run/chores.hpp"

#include "numerics/float_environment.hpp"

namespace lockstep {
namespace {

void unless_out_of_memory(Progress& progress, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::bad_alloc&) {
    progress.recover();
  }
}

}  // namespace

Chores::~Chores() { own_.cancel(); }

void Chores::attempt(std::size_t index, Progress& progress) {
  action_(index, progress);
  are_undone_[index] = 0;
}

void Chores::attempt_all(Progress& progress, Priority priority) {
  const auto attempt_one = [&](std::size_t index) { attempt(index, progress); };
  unless_out_of_memory(progress, [&] { threads_.for_each(are_undone_.size(), attempt_one, progress, priority); });
}

void Chores::start() {
  if (started_.valid() || are_undone_.empty()) return;
  started_ = std::async(std::launch::async, [this] {
    const DefaultFloatEnvironment environment;
    attempt_all(own_, priority_);
  });
}

std::vector<std::int64_t> Chores::finish(Progress& progress) {
  if (started_.valid()) {
    progress.wait_for(started_);
    started_.get();
  } else {
    attempt_all(progress, Priority::urgent);
  }
  for (std::size_t i = 0; i < are_undone_.size(); ++i) {
    if (are_undone_[i] == 0) continue;
    progress.poll();
    unless_out_of_memory(progress, [&] { attempt(i, progress); });
  }
  return are_undone_;
}

}  // namespace lockstep
