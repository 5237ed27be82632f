// One trade of a job, made ready for following its paths on the CPU.
#pragma once

#include "engine/plan/trace.hpp"
#include "engine/run/processors.hpp"
#include "engine/run/walked_trade.hpp"

namespace lockstep {

// Throws JobError for an id that the job lacks.
std::size_t find_trade(const Book& book, const std::optional<std::string>& id);

class ReplayedTrade {
 public:
  ReplayedTrade(const Book& book, const std::optional<std::string>& id);
  ReplayedTrade(const Book& book, std::size_t index) : book_(book), index_(index) {}

  const BookedTrade& booked() const { return book_.trades[index_]; }
  u32 priced_assets() const { return static_cast<u32>(booked().payoff.assets.size()) - booked().measure.rates; }
  std::vector<std::string> asset_names() const;  // of those
  std::vector<std::string> random_rates() const;
  void check_path(u64 path) const;

  // For a trade that is simulated. An exercise rule is trained again, wherever the engine would do that,
  // unless it is given.
  void plan(Processors& processors, Progress& progress, const Rule* trained = nullptr);
  const Batch& batch() const { return plan_->batch(); }
  const Payoff& payoff() const { return walked_->payoff(); }
  const Rule* rule() const { return walked_->ruled() ? &rule_ : nullptr; }

  // These ask for what the functions below read: the values alone, or the steps too. Callers may add to them.
  TraceRequest request_for_values() const;
  TraceRequest request_for_steps() const;

  // Paths count from the first of the trace. A value lacks any control, and is NaN where the payoff is undefined.
  double value(const Trace& paths, u64 path) const;
  double controlled_value(const Trace& paths, u64 path) const;
  std::optional<double> weight(const Trace& paths, u64 path) const;  // if it is tilted

  // Writes a step's prices, and returns its level.
  std::optional<double> read_step(const Trace& paths, u64 path, u32 step, double* prices) const;
  // From a step's end to today, in the currency of one of the random rates.
  double discount(const Trace& paths, u64 path, u32 step, u32 rate) const;

 private:
  const Book& book_;
  std::size_t index_;
  Rule rule_;
  std::optional<WalkedTrade> walked_;
  std::optional<Plan> plan_;
};

}  // namespace lockstep
