// From estimates to rows of results, and from rows to their digest.
#pragma once

#include "engine/job/book.hpp"
#include "engine/report/estimate.hpp"
#include "lockstep/results.hpp"

namespace lockstep {

// The whole row of a trade that is faulty, expired or certain, and the start of any other.
Row start_row(const BookedTrade& trade, std::size_t index);

bool meets_tolerance(const BookedTrade& trade, const MarketData& market, const Estimate& estimate);
void finish_row(Row& row, const BookedTrade& trade, std::size_t index, const MarketData& market,
                const Estimate& estimate);
void fail_row(Row& row, const BookedTrade& trade, std::size_t index, std::string cause);

std::string digest(const std::vector<Row>& rows);

}  // namespace lockstep
