// A job beside its results.
#pragma once

#include <algorithm>
#include <numeric>

#include "engine/book/book.hpp"
#include "lockstep/results.hpp"

namespace lockstep {

struct PricedBook {
  const Book& book;
  const Results& results;

  // The base row, and then one for each scenario if those are kept.
  std::span<const Row> rows(std::size_t trade) const {
    const std::size_t each = results.rows.size() / book.trades.size();
    return std::span(results.rows).subspan(trade * each, each);
  }

  const Row& base(std::size_t trade) const { return rows(trade).front(); }

  // The positions of the trades, from the largest value down, whether long or short.
  std::vector<std::size_t> by_size() const {
    std::vector<std::size_t> order(book.trades.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](auto a, auto b) { return abs(base(a).price) > abs(base(b).price); });
    return order;
  }
};

}  // namespace lockstep
