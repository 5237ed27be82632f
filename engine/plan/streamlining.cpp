// A batch's paths are over only once those of all its families are.
#include "engine/plan/streamlining.hpp"

#include <cmath>

#include "engine/plan/segments.hpp"
#include "engine/program/folding.hpp"

namespace lockstep {
namespace {

std::vector<const Payoff*> siblings_of(const Family& family) {
  std::vector<const Payoff*> siblings(family.size());
  std::ranges::transform(family, siblings.begin(), &PlannedPayoff::payoff);
  return siblings;
}

// The proof of an ending is in doubles, which a float follows only for small whole numbers.
bool fits_single(const StateRange& range) {
  const auto is_exact = [](double x) { return !is_finite(x) || (abs(x) < 0x1p24 && x == std::floor(x)); };
  return is_exact(range.low) && is_exact(range.high);
}

// One for each family, or none.
std::vector<Ending> endings_of(std::span<const Family> families, bool is_single) {
  std::vector<Ending> endings;
  for (const Family& family : families) {
    const Ending& ending = endings.emplace_back(find_ending(siblings_of(family)));
    if (ending.empty() || (is_single && !std::ranges::all_of(ending, fits_single))) return {};
  }
  return endings;
}

}  // namespace

Streamlined::Streamlined(std::span<const Family> families, const PathSpec& paths, const MarketData& market,
                         bool is_sweep, Batch& batch)
    : families_(families.begin(), families.end()) {
  Pool& pool = *(batch.pool = std::make_shared<Pool>());
  const std::vector<Ending> endings =
      may_have_segments(batch, is_sweep) ? endings_of(families, paths.draws.is_single) : std::vector<Ending>();
  std::vector<double> spots;
  for (const u32 asset : paths.assets) spots.push_back(market.assets[asset].spot);
  u32 first_state = 0;
  for (std::size_t i = 0; i < families.size(); ++i) {
    Payoff& payoff = payoffs_.emplace_back(*families[i].front().payoff);
    families_[i].front().payoff = &payoff;
    if (!endings.empty()) {
      const Ending& own = endings[i];
      const bool needs_guards = !is_sweep && !survives_overflow(siblings_of(families[i]), own);
      if (needs_guards) freeze_states(payoff, own, pool);
      if (needs_guards || is_sweep) hide_prices(payoff, own, pool);
      if (is_sweep) pin_states(payoff, own, pool);
      for (const auto [state, low, high] : own) ending_.push_back({first_state + state, low, high});
    }
    first_state += static_cast<u32>(payoff.states->size());
    if (is_sweep) unfolded_ = payoff;
    for (Event& event : payoff.events) {
      if (!paths.draws.is_single) fold_spots(event, spots, pool);
    }
  }
}

}  // namespace lockstep
