// From estimates to rows of results.
#pragma once

#include "engine/greeks/linear_combination.hpp"

namespace lockstep {

// The whole row of a trade that is faulty, expired or certain, and the start of any other.
Row start_row(const BookedTrade& trade);

Row make_row(const BookedTrade& trade, const MarketData& market, const TradeValue& trade_value);

Row failed_row(const BookedTrade& trade, std::string cause);

// On one market. Its row has not failed.
struct PricedTrade {
  const BookedTrade& trade;
  const TradeValue& value;
  const Row& row;
};

// Of a trade or of several, with what they have paid on the way.
struct ValueChange {
  Figure figure = {};
  LinearCombination noise = {};  // for the error of a sum of these

  void add(const ValueChange& other) {
    figure.value += other.figure.value;
    noise.add_trade(other.noise);
  }
  Figure of_sum() const { return {figure.value, noise.times(1).std_error}; }
};

ValueChange change_between(const PricedTrade& from, const PricedTrade& to);

// A right that time passes is not used. This warns where that matters, and is otherwise empty.
std::string doubt_about_passed_exercise(const PricedTrade& today, const BookedTrade& later);

}  // namespace lockstep
