// A group's batch, with any exercise rule or tilt written into it and any sweep attached.
#pragma once

#include "engine/exercise/ruled_trade.hpp"
#include "engine/plan/layout.hpp"
#include "engine/plan/sweep.hpp"
#include "engine/plan/tilt.hpp"

namespace lockstep {

struct LaidOut {
  LaidOut(const Group& group, const Book& book, const Rule* rule,
          RuledTrade::Purpose purpose = RuledTrade::Purpose::price)
      : trade(&book.trades[group.members.front().front()]) {
    if (rule != nullptr) trade = &ruled.emplace(*trade, book.market, *rule, purpose).trade;
    if (trade->tails.is_tilted) trade = &tilted.emplace(*trade, book.market).trade;
    const bool is_alone = group.members.size() == 1 && group.members.front().size() == 1;
    batch = is_alone ? lay_out(*trade, tilted ? tilted->market : book.market) : lay_out(group, book);
    batch.trades.front() = group.members.front().front();
    if (trade->sweep_scale > 0) attach_sweep(batch, *trade, book.market);
  }

  std::optional<RuledTrade> ruled;
  std::optional<TiltedTrade> tilted;
  const BookedTrade* trade;  // the first, as it is walked
  Batch batch;
};

}  // namespace lockstep
