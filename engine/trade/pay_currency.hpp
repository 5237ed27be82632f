// Which currency a trade pays in, and how it reads prices that are in others.
#pragma once

#include "engine/trade/underlying.hpp"

namespace lockstep {

// `priced` has the currency of each price that it reads.
u32 check_pay_currency(const Trade& trade, const Observed& observed, const std::vector<u32>& priced,
                       const MarketData& market, const Place& place);

}  // namespace lockstep
