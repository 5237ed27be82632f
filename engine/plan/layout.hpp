// Lays a group of trades out as a batch.
#pragma once

#include "engine/plan/batch.hpp"
#include "engine/plan/grouping.hpp"

namespace lockstep {

// The trades' anchors and the weights of their controls are left 0.
Batch lay_out(const Group& group, const Book& book);

// Of a trade that need not be in a book. Batch::trades is {0}.
Batch lay_out(const BookedTrade& trade, const MarketData& market);

// Makes the batch's paths antithetic pairs from Philox's streams, with `lane_samples` pairs in each.
void draw_apart(Batch& batch, u64 first_stream, u64 pairs, u32 lane_samples = 1);

}  // namespace lockstep
