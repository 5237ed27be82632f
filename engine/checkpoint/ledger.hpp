// What the runs of a job have summed so far, trade by trade.
#pragma once

#include <map>

#include "engine/plan/grouping.hpp"
#include "engine/plan/tally.hpp"
#include "engine/program/rule.hpp"

namespace lockstep {

// One input's part in a bump.
struct Move {
  std::string input;  // spot, tied_spot, held_spot, vol, "vol 0 to 2" for some expiries, rate, time, step, solve, pnl,
                      // netting_set, or a key of the asset's model
  std::string asset;  // or the netting set; empty where it is not one asset's
  double size;        // relative for a spot; for the time, only its sign; for solve, the term; for pnl, the step;
                      // for a netting set, its training paths

  auto operator<=>(const Move&) const = default;
};

// Which valuation of a job's trades it is.
struct RunKey {
  enum class Kind { price, bump, sweep, exposure };

  std::optional<std::size_t> scenario = {};
  Kind kind = Kind::price;
  std::vector<Move> moves = {};

  auto operator<=>(const RunKey&) const = default;
};

// Among the trades whose Greeks are found together. Format 1 names its runs by this.
struct Wave {
  std::size_t first_trade = 0;  // in the book that was priced
  std::size_t subject = 0;      // how many of them come before the run's first trade
};

// A trade's position in the job, and its replica.
using TradeKey = std::pair<std::size_t, u32>;

inline TradeKey key_of(const BookedTrade& trade) { return {trade.position, trade.replica}; }

// Only whole tiles are kept, so that a run with more paths can go on from them.
struct Record {
  Position position = {};
  u64 samples = 0;                   // in each replicate, that the tiles reach into
  double error_before = infinity();  // at the tested samples
  std::vector<Tally> tallies = {};
  std::vector<i64> counters = {};  // those that it shares with its siblings, then its bins
};

struct Ledger {
  std::map<TradeKey, Record> records;
  std::map<TradeKey, std::shared_ptr<const Rule>> rules;  // of regressions; a lattice is quick to solve again
  std::map<TradeKey, std::vector<double>> gaps;           // see UpperBoundHost

  // Null if there is none, or if it reaches past the trade's paths.
  const Record* record_of(const BookedTrade& trade) const {
    const auto found = records.find(key_of(trade));
    return found != records.end() && found->second.samples <= trade.sampling.samples ? &found->second : nullptr;
  }
};

using Ledgers = std::map<RunKey, Ledger>;

struct DamagedCheckpoint {};

// A file has only the limbs that are not 0.
inline ExactSum sum_of_limbs(u64 first, std::span<const i64> limbs) {
  if (first > ExactSum::limb_count || first + limbs.size() > ExactSum::limb_count) throw DamagedCheckpoint();
  ExactSum sum;
  std::ranges::copy(limbs, sum.limbs + first);
  return sum;
}

}  // namespace lockstep
