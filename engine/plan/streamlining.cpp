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

Ending ending_of(const Family& family, bool is_single) {
  Ending ending = find_ending(siblings_of(family));
  return is_single && !std::ranges::all_of(ending, fits_single) ? Ending() : ending;
}

}  // namespace

Streamlined::Streamlined(std::span<const Family> families, const PathSpec& paths, const MarketData& market,
                         bool is_sweep, Batch& batch)
    : families_(families.begin(), families.end()) {
  Pool& pool = *(batch.pool = std::make_shared<Pool>());
  // A script can overflow after its end. So that other trades cannot decide whether that fails it, it has its guards
  // even where its paths walk on.
  bool stops = may_have_segments(batch, is_sweep);
  std::vector<Ending> endings(families.size());
  for (std::size_t i = 0; i < families.size(); ++i) {
    if (stops || families[i].front().payoff->is_scripted) endings[i] = ending_of(families[i], paths.draws.is_single);
    stops = stops && !endings[i].empty();
  }
  std::vector<double> spots(paths.assets.size());
  std::ranges::transform(paths.assets, spots.begin(), [&](u32 asset) { return market.assets[asset].spot; });
  u32 first_state = 0;
  for (std::size_t i = 0; i < families.size(); ++i) {
    Payoff& payoff = payoffs_.emplace_back(*families[i].front().payoff);
    families_[i].front().payoff = &payoff;
    const Ending& own = endings[i];
    if (is_sweep && stops) {
      hide_prices(payoff, own, pool);
      pin_states(payoff, own, pool);
    } else if (!is_sweep && !own.empty() && (stops || payoff.is_scripted) &&
               !survives_overflow(siblings_of(families[i]), own)) {
      freeze_states(payoff, own, pool);
      hide_prices(payoff, own, pool);
    }
    for (const auto [state, low, high] : own) {
      if (stops) ending_.push_back({first_state + state, low, high});
    }
    first_state += static_cast<u32>(payoff.states->size());
    if (is_sweep) unfolded_ = payoff;
    for (Event& event : payoff.events) {
      if (!paths.draws.is_single) fold_spots(event, spots, pool);
    }
  }
}

}  // namespace lockstep
