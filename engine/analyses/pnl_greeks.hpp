// A P&L as today's Greeks foretell it: each times the move of its input.
#pragma once

#include "engine/analyses/rows.hpp"
#include "engine/market/smile_table.hpp"

namespace lockstep {

class PnlByGreeks {
 public:
  // `rolled` is the book's market once time has passed. Moves of vols and rates are from there.
  PnlByGreeks(const Book& book, const MarketData& rolled) : book_(book), rolled_(rolled), later_(*book.later) {}

  // All but `unexplained`. The errors of the Greeks add up, so each error is an upper bound.
  Pnl::ByGreeks of(const BookedTrade& trade, const Row& row);

 private:
  using Moves = std::map<std::pair<Greek, std::string>, double>;  // the factor on each Greek

  void add_spot_moves(const BookedTrade& trade, Moves& moves) const;
  void add_vol_moves(u32 asset, double end, Moves& moves);

  struct Smiles {
    std::vector<std::pair<std::string, double>> by_expiry;  // the move at each, if it has any
    SmileTable later;
  };
  const Smiles& smiles_of(u32 asset);

  const Book& book_;
  const MarketData& rolled_;
  const LaterMarket& later_;
  std::map<u32, Smiles> smiles_;  // by asset
};

}  // namespace lockstep
