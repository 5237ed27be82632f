// Where a model writes the numbers of its steps, and what it is told of them.
#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "models/process/process.hpp"

namespace lockstep {

// One struct for each step, `stride` doubles apart.
struct StepColumn {
  double* first;
  std::size_t stride;

  template <class Numbers>
  void put(std::size_t step, const Numbers& numbers) const {
    std::memcpy(first + step * stride, &numbers, sizeof numbers);
  }
};

// Where one of an asset's tables lies among its others.
struct PlacedTable {
  u32 number;  // as its model counts them
  u64 start;
};

using SharedValues = std::shared_ptr<const std::vector<double>>;

// What the steps of one asset look up. Batches with the same market may share the values.
struct AssetTables {
  SharedValues values;
  u64 size = 0;                          // that the steps reach
  std::vector<PlacedTable> placed = {};  // those that have adjoints

  const double* data() const { return values ? values->data() : nullptr; }
};

// Gathers those, as copies or where the model keeps them.
class StepTables {
 public:
  explicit StepTables(bool may_share) : may_share_(may_share) {}

  // Returns its start, which is on 16 bytes. An asset's tables are all appended or all placed.
  u64 append(std::span<const double> table) {
    copies_.resize(copies_.size() + copies_.size() % 2);
    copies_.insert(copies_.end(), table.begin(), table.end());
    return copies_.size() - table.size();
  }

  // The table of this number, of those of one size in `all`. Steps take them in order, and those in a row share one.
  u64 place(u32 number, const SharedValues& all, u64 size) {
    if (made_.placed.empty() || made_.placed.back().number != number) {
      made_.placed.push_back(
          {number, may_share_ ? number * size : append(std::span(*all).subspan(number * size, size))});
      if (may_share_) made_ = {all, (number + 1) * size, std::move(made_.placed)};
    }
    return made_.placed.back().start;
  }

  double operator[](u64 position) const { return copies_[position]; }  // of one that was appended

  AssetTables finish() && {
    if (copies_.empty()) return std::move(made_);
    const u64 size = copies_.size();
    return {std::make_shared<const std::vector<double>>(std::move(copies_)), size, std::move(made_.placed)};
  }

 private:
  bool may_share_;
  std::vector<double> copies_;
  AssetTables made_;
};

struct StepWriter {
  std::span<const double> times;    // at which the steps end, as the payoff sees them
  std::span<const double> edges;    // step i runs from edge i to the next; they are those times unless time has elapsed
  std::span<const double> carries;  // the log of the forward's growth over each step
  std::function<double(double)> carry_until = {};  // from today, in the asset's own currency
  bool for_single = false;                         // the numbers will be rounded to floats
  StepColumn steps = {};
  StepTables* tables = nullptr;

  std::size_t size() const { return times.size(); }
  double length(std::size_t step) const { return edges[step + 1] - edges[step]; }
};

}  // namespace lockstep
