// Shares large copies among threads, each through pinned memory of its own. One thread copying from ordinary memory
// reaches a fifth of the bus's speed. The threads are not the engine's, which a waiting GPU would find busy.
#pragma once

#include <deque>

#include "engine/base/thread_pool.hpp"
#include "engine/cuda/resources.hpp"

namespace lockstep {

class Staging {
 public:
  static constexpr std::size_t slot_bytes = std::size_t{2} << 20;

  // A buffer, and a stream for its copies.
  class Slot {
   public:
    explicit Slot(MemoryBudget& budget);
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

    char* data() const { return bytes_.get(); }
    void upload(void* to, std::size_t bytes) const;  // from its start
    void download(const void* from, std::size_t bytes) const;
    const Stream& stream() const { return stream_; }

   private:
    std::unique_ptr<char, decltype(&std::free)> bytes_;
    Stream stream_;
  };

  Staging(const Context& context, MemoryBudget& budget, int threads);

  // Makes the slots for so many tasks, so that `share` need not.
  void prepare(std::size_t tasks);

  // Calls task(i, slot) for each i below `tasks`. Its copies are done when this returns.
  void share(std::size_t tasks, const std::function<void(std::size_t, const Slot&)>& task, Progress& progress);

 private:
  const Context& context_;
  MemoryBudget& budget_;
  std::deque<Slot> slots_;
  ThreadPool threads_;
};

}  // namespace lockstep
