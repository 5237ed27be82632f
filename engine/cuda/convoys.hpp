// Finds batches whose paths have the same log returns, like those of a trade's spot bumps. One thread can then walk a
// path once for the whole convoy.
#pragma once

#include "engine/plan/work.hpp"

namespace lockstep {

// Its members' arrays, tallies and counters also have the same sizes.
using Convoy = std::vector<const Work*>;

// Of batches with one shape. The largest convoy comes first, and none has more than `most` members.
std::vector<Convoy> convoys_of(std::span<const Work* const> work, u32 most);

}  // namespace lockstep
