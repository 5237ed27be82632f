// Finds bids and asks that the market has left behind.
#pragma once

#include <span>

#include "engine/market/quote_sheet.hpp"

namespace lockstep {

// Of one expiry's points, in order of strike. One is stale if its spread lies far off the line of its neighbours.
void mark_stale(std::span<QuotePoint> points);

}  // namespace lockstep
