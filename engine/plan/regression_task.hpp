// What a backend needs to train an exercise rule: paths whose outputs it stores, and a step back through those.
#pragma once

#include <functional>

#include "engine/base/progress.hpp"
#include "engine/plan/batch.hpp"
#include "engine/plan/regression.hpp"
#include "engine/program/rule.hpp"

namespace lockstep {

class RegressionTask {
 public:
  virtual ~RegressionTask() = default;

  // Its events' outputs are the features, date by date.
  virtual const Batch& batch() const = 0;
  virtual u32 dates() const = 0;  // with today first
  virtual u32 features() const = 0;
  u64 tile_values() const { return u64{dates()} * features() * tile_lanes; }  // that are stored
  u64 tiles() const { return batch().chunking.samples / tile_pairs; }

  // Applies the later date's rule to a path, and outputs the earlier date's basis functions and then its target.
  virtual const Code& step_code() const = 0;
  virtual u32 first_column() const = 0;  // in StepBack::numbers
  u32 basis_size() const { return static_cast<u32>(step_code().outputs.size() - 1); }
  u32 sum_count() const { return product_count(basis_size()) * FixedSum::digits; }

  // Roughly, in Black-Scholes steps.
  double cost() const {
    const double steps_back =
        dates() * (static_cast<double>(step_code().instructions.size()) + product_count(basis_size())) / 20;
    return static_cast<double>(tiles() * tile_lanes) * (batch().path_cost + steps_back);
  }

  // A rule with no weights yet. It walks a few paths on the CPU, so a GPU should be given its own first.
  virtual RegressionRule scales(Progress& progress) const = 0;

  // step_back(step, sums) runs the code on every path, whose lasting states start as 0, and sets the sums.
  using Backend = std::function<void(const StepBack&, std::span<i64>)>;
  virtual Rule fit(RegressionRule fitted, const Backend& step_back) const = 0;
};

}  // namespace lockstep
