// Rewrites a payoff so that its value is continuous on each path, and so has derivatives. This serves Greeks, and never
// reaches a price.
//
// A built-in payoff is linear in each truth, so its comparisons become ramps and its selects blends. A script may use a
// truth in any way, so it is forked instead: see forks.hpp.
#pragma once

#include "engine/program/pool.hpp"
#include "engine/program/replay.hpp"

namespace lockstep {

// An instruction that looks at the sign of a difference which moves with the prices.
struct Site {
  enum class Kind {
    crossing,  // an inequality
    zero,      // a test of equality, or a condition; it matters only if many paths sit at 0
    kink,      // a min or max with a fixed number; it needs no smoothing
  };

  u32 instruction;
  Kind kind;

  // For each of the event's times, one over how far the smoothing reaches. With none, the site stays as it is.
  std::vector<double> slopes = {};
  bool is_one_sided = false;  // many paths sit at 0, and keep their result
  bool repeats = false;       // a path may have the same difference as the time before, as from a running maximum
};

// For each event, and then for the settlement.
using Sites = std::vector<std::vector<Site>>;

Sites find_sites(const Payoff& payoff);
const Site* smoothed_site(const std::vector<Site>& sites, std::size_t instruction);  // null if it stays as it is
bool changes(const Payoff& payoff, const Sites& sites);                              // whether any site is smoothed

inline Expr difference(Op op, const Operands& operands) {
  return op == Op::select ? operands[0] : operands[1] - operands[0];
}

// Its codes output the difference at each of their sites.
Payoff probed(const Payoff& payoff, const Sites& sites, Pool& pool);

// The sites may be those of the same trade in another market. Undefined paths are left to show as NaN.
Payoff blended(const Payoff& payoff, const Sites& sites, Pool& pool);

}  // namespace lockstep
