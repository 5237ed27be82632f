// Lays a group of trades out as a batch.
#pragma once

#include "engine/plan/batch.hpp"
#include "engine/plan/grouping.hpp"

namespace lockstep {

// The trades' anchors and the weights of their controls are left 0.
Batch lay_out(const Group& group, const Book& book);

}  // namespace lockstep
