// The job's own valuation, which scenarios and P&L are measured from.
#pragma once

#include "engine/analyses/rows.hpp"
#include "engine/book/shift.hpp"
#include "engine/greeks/greek_trades.hpp"

namespace lockstep {

struct BaseRun {
  const Valuation& valuation;
  std::span<Row* const> rows;      // of each trade
  std::vector<std::size_t> sound;  // the trades whose rows have not failed

  const Book& book() const { return valuation.book; }
  PricedTrade operator[](std::size_t trade) const {
    return {book().trades[trade], valuation.values[trade], *rows[trade]};
  }

  // On the same paths.
  std::unique_ptr<Book> shifted(std::span<const std::size_t> trades, const Shift& shift) const {
    return rebook(book(), trades, shift,
                  [&](std::size_t i, BookedTrade& trade) { fix_paths(trade.sampling, valuation.values[trades[i]]); });
  }
};

}  // namespace lockstep
