// Turns trades into seasoned payoff programs, on one book's market.
#pragma once

#include "engine/book/book.hpp"
#include "engine/market/schedules.hpp"
#include "engine/trade/market_cache.hpp"

namespace lockstep {

class TradeCompiler {
 public:
  explicit TradeCompiler(Book& book) : book_(book) {}

  // Given the booked trade's sampling.
  void compile(const Trade& trade, BookedTrade& booked, const Place& place);

  // The same in three steps. Only `provide` changes the market, so several compilers may take either of the others at
  // once. The first returns whether the trade is simulated, and so needs the rest. Without a sound market, it only
  // checks the terms.
  bool record(const Trade& trade, BookedTrade& booked, const Place& place, bool market_is_sound = true);
  void provide(BookedTrade& booked, const Place& place) { market_cache_.provide(booked, place); }
  void finish(BookedTrade& booked, const Place& place) const;

  std::size_t times_made() const { return schedules_.times_made(); }
  std::size_t table_bytes() const { return market_cache_.bytes(); }

 private:
  bool record_as_given(const Trade& trade, BookedTrade& booked, const Place& place, bool market_is_sound);
  void check_tails(BookedTrade& booked, const Place& place) const;

  Book& book_;
  Schedules schedules_{book_.market};
  MarketCache market_cache_{book_.market, book_.pool};
};

}  // namespace lockstep
