// The one way to make a batch, for every kind of run: prices, bumps, sweeps, pilots, training and nested paths.
#pragma once

#include "engine/plan/batch.hpp"
#include "engine/plan/path_spec.hpp"

namespace lockstep {

// A payoff, and the position of its trade in the book.
struct PlannedPayoff {
  const Payoff* payoff;
  std::size_t trade = 0;
};

// Payoffs whose events are the same, so that they differ only in their settlements.
using Family = std::vector<PlannedPayoff>;

// What a run is to give.
struct Outputs {
  bool is_binned = false;  // sums by lane too, unless there are replicates: see Batch::is_binned
  bool is_traced = true;   // its events' results may be read, so they stay as they are and every path is walked in full
  double sweep_unit = 0;   // if not 0, the adjoints of one payoff in place of its price; a typical size of its value
  bool has_company = true;  // others may share its walks, so it needs its digests: see Batch::asset_digests
};

// Erases `count` values from `first` on, and puts the last so many in their place.
template <class T>
void replace_by_last(std::vector<T>& values, std::size_t first, std::size_t count) {
  if (first + count < values.size()) std::copy(values.end() - count, values.end(), values.begin() + first);
  values.resize(values.size() - count);
}

// It never changes. What a run learns on the way makes a new plan, out of the old one's arrays.
class Plan {
 public:
  // The payoffs' codes must outlive it, unless it is made to own them. Anchors and the weights of controls are 0.
  Plan(const PathSpec& paths, const MarketData& market, std::span<const Family> families, Outputs outputs = {});
  Plan(const PathSpec& paths, const MarketData& market, PlannedPayoff alone, Outputs outputs = {})
      : Plan(paths, market, std::array{Family{alone}}, outputs) {}

  const Batch& batch() const { return batch_; }

  Plan owning(std::shared_ptr<const void> programs) &&;

  // These have one number for each trade.
  Plan with_control_weights(std::span<const double> weights) &&;
  Plan with_anchors(std::span<const double> anchors) &&;

  // The last trade takes its place.
  Plan without_trade(std::size_t position) &&;

  // Exactly so many in each replicate, whatever the tolerance.
  Plan with_samples(u64 samples) &&;

 private:
  Batch batch_;
  std::shared_ptr<const void> programs_;
};

}  // namespace lockstep
