// Lays the tables of many batches out as one array, which a kernel reads through one pointer.
#pragma once

#include <unordered_map>

#include "engine/plan/batch.hpp"

namespace lockstep {

// Where the assets' tables lie on the GPU, each on 16 bytes. Those that batches share are there once. A sweep's are its
// own, and follow one another as their sums do.
class TablePlaces {
 public:
  explicit TablePlaces(std::span<const Batch* const> batches) {
    for (const Batch* batch : batches) {
      for (const AssetTables& tables : batch->tables) {
        if (tables.size == 0) continue;
        const auto [found, is_new] = positions_.try_emplace(tables.data(), tables_.size());
        if (is_new) tables_.emplace_back();
        if (tables.size > tables_[found->second].size()) tables_[found->second] = {tables.data(), tables.size};
      }
    }
    for (const std::span<const double> table : tables_)
      starts_.push_back(starts_.back() + table.size() + table.size() % 2);
  }

  const std::vector<std::span<const double>>& tables() const { return tables_; }
  u64 size() const { return starts_.back(); }
  u64 start_of(const AssetTables& tables) const { return starts_[positions_.at(tables.data())]; }

  // From which the batch's positions count.
  u64 origin_of(const Batch& batch) const {
    const auto first = std::ranges::find_if(batch.tables, [](const AssetTables& tables) { return tables.size != 0; });
    return batch.sweep && first != batch.tables.end() ? start_of(*first) : 0;
  }

  // In a copy of its steps' numbers.
  void move_positions(const Batch& batch, char* step_numbers) const {
    for (const auto& [shape, first] : batch.layout.assets) {
      for (u32 number = 0; number < shape.numbers(); ++number) {
        if (!shape.is_position(number)) continue;
        const u64 move = start_of(batch.tables[first.asset]) - origin_of(batch);
        auto* const positions = reinterpret_cast<u64*>(step_numbers) + first.number + number;
        for (u64 step = 0; step < batch.steps(); ++step) positions[step * batch.step_size] += move;
      }
    }
  }

 private:
  std::unordered_map<const double*, std::size_t> positions_;  // among the tables
  std::vector<std::span<const double>> tables_;
  std::vector<u64> starts_ = {0};
};

}  // namespace lockstep
