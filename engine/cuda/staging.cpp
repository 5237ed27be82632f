// Memory that cannot be pinned still serves, more slowly.
#include "engine/cuda/staging.hpp"

#include <algorithm>

namespace lockstep {
namespace {

constexpr int most_slots = 12;
constexpr std::size_t page_bytes = 1 << 16;  // on any processor

}  // namespace

Staging::Slot::Slot(MemoryBudget& budget)
    : bytes_(static_cast<char*>(std::aligned_alloc(page_bytes, slot_bytes)), std::free), stream_(budget) {
  if (!bytes_) throw std::bad_alloc();
  driver().cuMemHostRegister(data(), slot_bytes, 0);
}

// NOLINTNEXTLINE(bugprone-exception-escape): with a stream, the driver is loaded
Staging::Slot::~Slot() { driver().cuMemHostUnregister(data()); }

void Staging::Slot::upload(void* to, std::size_t bytes) const {
  stream_.upload<char>(static_cast<char*>(to), {data(), bytes});
  stream_.wait();
}

void Staging::Slot::download(const void* from, std::size_t bytes) const {
  stream_.download<char>({data(), bytes}, static_cast<const char*>(from));
}

Staging::Staging(const Context& context, MemoryBudget& budget, int threads)
    : context_(context), budget_(budget), threads_(std::min(threads, most_slots)) {}

void Staging::prepare(std::size_t tasks) {
  while (slots_.size() < std::min<std::size_t>(tasks, threads_.size())) slots_.emplace_back(budget_);
}

void Staging::share(std::size_t tasks, const std::function<void(std::size_t, const Slot&)>& task, Progress& progress) {
  prepare(tasks);
  std::atomic<std::size_t> next_slot = 0;
  std::atomic<std::size_t> next_task = 0;
  Progress own = progress.for_helper();  // a GPU's failure need not be the call's
  const auto take_part = [&] {
    const Context::Scope scope(context_);
    const Slot& slot = slots_[next_slot++];
    for (std::size_t i = next_task++; i < tasks; i = next_task++) {
      own.poll();
      task(i, slot);
    }
  };
  if (tasks > 0) threads_.run(static_cast<int>(std::min(tasks, slots_.size())), take_part, own);
}

}  // namespace lockstep
