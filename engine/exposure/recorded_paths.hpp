// A netting set's joint paths as a batch whose events record them, and the row of a panel in which each number is.
#pragma once

#include "engine/book/joint_paths.hpp"
#include "engine/plan/plan.hpp"

namespace lockstep {

class RecordedPaths {
 public:
  // The market has its tables as far as the paths reach.
  RecordedPaths(const JointPaths& joint, const MarketData& market, Pool& pool);

  // These are null if nothing is random.
  const Batch* batch() const { return priced_ ? &priced_->batch() : nullptr; }
  const Batch* training_batch() const { return training_ ? &training_->batch() : nullptr; }

  std::span<const double> steps() const { return steps_; }  // the end of each
  u32 rows() const { return rows_; }

  // Each of these must be recorded at that time. An asset is a position in the market.
  u32 row_of(Op op, u32 asset, u32 model_state, double time) const;
  u32 row_of_draw(const Reading& draw, double time) const { return row_in(series_.at(draw), time); }

 private:
  struct RecordedSeries {
    std::vector<double> times;
    std::vector<std::pair<Op, u32>> inputs;
    std::vector<u32> first_rows = {};  // at each time
  };

  static u32 row_in(const RecordedSeries& series, double time);
  void number_rows();

  std::vector<double> steps_;
  std::map<Reading, RecordedSeries> series_;
  std::map<std::pair<u32, Reading::Kind>, const RecordedSeries*> by_asset_;
  u32 rows_ = 0;
  Payoff recorder_;
  std::optional<Plan> priced_, training_;
};

}  // namespace lockstep
