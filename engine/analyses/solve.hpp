// Books each trade that has `solve` at the term that gives its price.
#pragma once

#include "engine/run/runner.hpp"

namespace lockstep {

struct SolvedBook {
  std::unique_ptr<const Book> book;          // null if nothing was to be solved; the given one must outlive it
  std::map<std::size_t, TradeValue> values;  // by trade, where its last price can serve as its row's
};

// Of all its trades, or of one. `is_binned` is as for the valuation that the values will join.
SolvedBook solve_book(const Book& book, bool is_binned, Runner& runner, std::optional<std::size_t> only = {});

// For following one trade's paths, outside any cluster or checkpoint.
SolvedBook solve_trade(const Book& book, const std::optional<std::string>& id, Processors& processors,
                       const Control& control);

}  // namespace lockstep
