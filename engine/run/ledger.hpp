// What a run of one book has summed so far, trade by trade, as words for a checkpoint.
#pragma once

#include <map>

#include "engine/exercise/rule.hpp"
#include "engine/plan/grouping.hpp"
#include "engine/plan/tally.hpp"

namespace lockstep {

using Words = std::vector<std::int64_t>;

struct DamagedWords {};

// Every function throws DamagedWords for words that run out or are out of range.
class WordReader {
 public:
  explicit WordReader(std::span<const std::int64_t> words) : words_(words) {}

  bool empty() const { return words_.empty(); }
  u64 word(u64 most = ~u64{0});
  std::span<const std::int64_t> list();  // a count, and then that many
  ExactSum sum();

 private:
  std::span<const std::int64_t> words_;
};

// Only whole tiles are kept, so that a run with more paths can go on from them.
struct Record {
  Position position = {};
  u64 samples = 0;                   // in each replicate, that the tiles reach into
  double error_before = infinity();  // at the tested samples
  std::vector<Tally> tallies = {};
  std::vector<i64> counters = {};  // those that it shares with its siblings, then its bins

  static Record from(std::span<const std::int64_t> words);
  Words words() const;
};

// What comes before the paths of a trade that may be exercised.
struct Preparation {
  Rule rule;
  std::vector<double> gaps;  // see DualHost

  static Preparation from(std::span<const std::int64_t> words);
  Words words() const;
};

// By position in the book.
using Ledger = std::map<u64, Words>;

}  // namespace lockstep
