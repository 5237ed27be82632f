// Finds batches that can share a walk: those whose paths have the same log returns, like a trade's spot bumps under
// Black-Scholes, or the same for all assets but one, like its bumps of one local-vol asset. One thread then draws the
// normals and moves the shared assets once for the whole convoy.
#pragma once

#include "engine/plan/work.hpp"

namespace lockstep {

// Its members' arrays, tallies and counters also have the same sizes.
struct Convoy {
  std::vector<const Work*> members;
  std::optional<u32> varied = {};  // the asset that each member moves for itself
};

// Of batches with one shape: whichever kind of convoy spares most, or each batch alone if that spares little. The
// largest comes first, and none has more than `most` members.
std::vector<Convoy> convoys_of(std::span<const Work* const> work, u32 most);

}  // namespace lockstep
