// Checks an asset's quotes, and turns them into implied vols.
#pragma once

#include "engine/market/asset_data.hpp"

namespace lockstep {

// The rows of one expiry.
struct ExpiryRows {
  Time expiry;
  double time;
  std::vector<std::size_t> rows = {};
};

inline double strike_of(const Quote& quote, double spot) {
  return quote.strike.value_or(quote.moneyness.value_or(0) * spot);
}

// Why a row with an option and a price, or a bid and an ask, has no price to go by; or null.
const char* flaw_in_price(const Quote& quote);

// Those of a row without such a flaw. A single price is both.
inline Pair<double> bid_and_ask(const Quote& quote) {
  return {quote.bid.value_or(quote.price.value_or(0)), quote.ask.value_or(quote.price.value_or(0))};
}

// Given the asset's spot, curves and dividends, and unless there is a fault, takes the inputs' quotes into their sheet.
// `place` is that of the quotes.
void check_quotes(AssetInputs& inputs, const Clock& clock, const Place& place, AssetData& asset);

// Cash dividends must leave some of the forward by then.
void check_forward(const AssetData& asset, double time, const Clock& clock, const Place& place);

}  // namespace lockstep
