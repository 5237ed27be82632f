// A group's batch, with any exercise rule frozen into it and any sweep attached.
#pragma once

#include "engine/exercise/ruled_trade.hpp"
#include "engine/plan/layout.hpp"
#include "engine/plan/sweep.hpp"

namespace lockstep {

struct LaidOut {
  LaidOut(const Group& group, const Book& book, const Rule* rule) {
    const std::size_t first = group.members.front().front();
    if (rule != nullptr) ruled.emplace(book.trades[first], book.market, *rule, RuledTrade::Purpose::price);
    const BookedTrade& trade = ruled ? ruled->trade : book.trades[first];
    batch = ruled ? lay_out(trade, book.market) : lay_out(group, book);
    batch.trades.front() = first;
    if (trade.sweep_scale > 0) attach_sweep(batch, trade, book.market);
  }

  std::optional<RuledTrade> ruled;
  Batch batch;
};

}  // namespace lockstep
