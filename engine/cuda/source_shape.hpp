// How a batch's kernel is built: what it unrolls, what it fuses, and how it is launched.
#pragma once

#include "engine/plan/work.hpp"

namespace lockstep {

// What a kernel depends on beside its batch's shape.
struct KernelForm {
  u32 block_size = 256;                 // at most
  bool is_packed = false;               // it takes an array of launches, one for each row of its grid
  u32 members = 1;                      // of a convoy, at most
  std::optional<u32> varied_like = {};  // if each moves an asset for itself, the first asset of that one's shape
  bool is_training = false;             // it has too few threads to hide the wait for each step's numbers

  auto operator<=>(const KernelForm&) const = default;
};

// The members of the struct Shape that are numbers.
std::vector<std::pair<const char*, u32>> shape_constants(const Batch& batch, const KernelForm& form);

bool wants_two_blocks(const Batch& batch, u32 members);  // on each multiprocessor

// Of a convoy that a thread has the registers for. See engine/cuda/convoys.hpp.
u32 most_members(const Batch& batch);

// Whether its assets are a loop over local memory, which is several times slower than registers.
bool is_wide(const Batch& batch);

bool is_ladder(const Batch& batch);

// See engine/cuda/kernel/segments.cuh. A block that shares a twister walks all its paths to the end.
bool has_segments(const Batch& batch);
bool shares_segments(const Batch& batch);  // whether other batches may be in their launches

// The payoffs' states that the events before the closing ones may change.
std::vector<u32> changing_states(const Batch& batch);

// Whether it is small enough to share a launch, and needs no scratch memory.
bool may_be_packed(const Work& work);

}  // namespace lockstep
