// A book to be simulated, and what comes of that for each trade: the job's own, or one with a shifted market.
#pragma once

#include "engine/book/book.hpp"
#include "engine/checkpoint/ledger.hpp"
#include "engine/run/estimate.hpp"
#include "lockstep/results.hpp"

namespace lockstep {

// These bound the memory of the valuations that run together: their trades in all, and their number.
inline constexpr std::size_t wave_trades = 16'384;
inline constexpr std::size_t wave_books = 128;

// Of one unit of a trade.
struct TradeValue {
  Estimate estimate;
  std::string fault;  // why it has no value; with one given beforehand, it is not run
  bool is_simulated = false;
  bool is_done = false;  // it comes from an earlier run, and is kept

  // If the valuation is binned: the error, split over batches of paths. The error of a sum of valuations on the same
  // draws is the length of the sum of these. There are none for a single batch.
  std::vector<double> noise;

  std::vector<i64> counters;               // those that it shares with its siblings
  std::shared_ptr<const Rule> rule;        // if one is given beforehand, it is not trained
  std::optional<std::size_t> offer_taken;  // if that ends it today: see ExerciseRight::today
  std::optional<Figure> gap;               // to the upper bound, if that fitted in memory
};

struct Valuation {
  Valuation(const Book& given, RunKey run, bool binned)
      : book(given),
        key(std::move(run)),
        is_binned(binned),
        options(given.trades.size()),
        values(given.trades.size()) {}

  bool needs_rule(std::size_t index) const {
    const BookedTrade& trade = book.trades[index];
    return trade.payoff.right && !values[index].rule && values[index].fault.empty() && trade.faults.empty() &&
           trade.payoff.status == Payoff::Status::simulated;
  }

  const Book& book;
  RunKey key;  // in a checkpoint
  Wave wave = {};
  bool is_binned;
  std::vector<RunOptions> options;  // for each trade
  std::vector<TradeValue> values;   // likewise
};

// One of a valuation's trades.
struct ValuedTrade {
  Valuation* valuation;
  std::size_t index;

  const BookedTrade& trade() const { return valuation->book.trades[index]; }
  const MarketData& market() const { return valuation->book.market; }
  TradeValue& value() const { return valuation->values[index]; }
};

}  // namespace lockstep
