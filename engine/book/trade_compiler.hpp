// Turns trades into seasoned payoff programs, on one book's market.
#pragma once

#include "engine/book/book.hpp"
#include "engine/market/schedules.hpp"
#include "engine/trade/market_cache.hpp"

namespace lockstep {

class TradeCompiler {
 public:
  explicit TradeCompiler(Book& book) : book_(book) {}

  // Given the booked trade's sampling. Without a sound market, it only checks the terms.
  void compile(const Trade& trade, BookedTrade& booked, const Place& place, bool market_is_sound = true);

  // Reports a job that has grown past its limits.
  bool is_within_limits(const Place& instruments) const;

 private:
  void compile_as_given(const Trade& trade, BookedTrade& booked, const Place& place, bool market_is_sound);
  void check_tails(BookedTrade& booked, const Place& place) const;

  Book& book_;
  Schedules schedules_{book_.market};
  MarketCache market_cache_{book_.market, book_.pool};
};

}  // namespace lockstep
