// Finds the exercise rule of a right that has no lattice by regression, from the last date back. A backend walks the
// paths and does the sums.
#pragma once

#include "engine/base/progress.hpp"
#include "engine/cpu/stages.hpp"
#include "engine/exercise/exercised_trade.hpp"
#include "engine/plan/plan.hpp"
#include "engine/plan/regression_task.hpp"

namespace lockstep {

class Training final : public RegressionTask {
 public:
  Training(const BookedTrade& trade, const MarketData& market, const Stages& stages);

  const Batch& batch() const override { return plan_.batch(); }
  u32 dates() const override { return static_cast<u32>(own_.features->dates().size()); }
  u32 features() const override { return own_.features->set().stored(); }
  const Code& step_code() const override { return *step_.code; }
  u32 first_column() const override { return static_cast<u32>(step_.constants->size()); }
  RegressionRule scales(Progress& progress) const override;
  Rule fit(RegressionRule fitted, const Backend& step_back) const override;

 private:
  // One regression, as the columns of the step back see it.
  struct Fitting {
    const RegressionRule& rule;
    u32 later;
    u32 pilot;             // the date whose fit says how close each path's decision is
    double closeness = 0;  // one over the margin at which a path's weight halves
    bool is_pilot = false;
  };
  using ColumnSource = std::function<double(const Fitting&)>;
  using Regress = std::function<std::span<const i64>(const Fitting&)>;

  void record_step();
  void fit_vanilla_date(u32 later, const Regress& regress, RegressionRule& rule) const;
  void fit_date(u32 later, const Regress& regress, RegressionRule& rule) const;
  void decide_today(const RegressionRule& fitted, Rule& rule) const;

  Pool pool_;
  ExercisedTrade own_;
  Plan plan_;
  const Stages& stages_;
  Event step_;
  std::vector<ColumnSource> columns_;  // of that
};

}  // namespace lockstep
