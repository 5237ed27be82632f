// Walks a run of lanes along their paths, one stage at a time over rows that stay in the cache.
#pragma once

#include <functional>

#include "engine/cpu/normal_source.hpp"
#include "engine/cpu/rows.hpp"

namespace lockstep {

class Walker {
 public:
  Walker(const Batch& batch, const Stages& stages, std::unique_ptr<NormalSource> source);
  Walker(const Batch& batch, const Stages& stages, u64 wanted_lanes)
      : Walker(batch, stages, make_normal_source(batch, stages, wanted_lanes)) {}

  const Batch& batch() const { return batch_; }
  u32 lanes() const { return lanes_; }

  // Adds a tile to the tallies of the batch's trades.
  void run_tile(u64 tile, Tally* tallies);

  // The rest is for following single paths. The second path of an antithetic pair is lanes() after the first.

  // Goes to the first path of each of the lanes from `first_lane`, a multiple of lanes().
  void seek(u64 first_lane);

  // Walks each lane's next path. The watcher, if any, is called after each step and after each event in it.
  using Watcher = std::function<void(u32 step, const Batch::Event* event)>;
  void walk(const Watcher& watcher = {});

  // Runs a trade's settlement on the paths walked in `round`, counted from the last seek.
  void settle(std::size_t trade, u32 round);

  // Of the event or settlement that ran last.
  double result(u32 instruction, u32 lane) const {
    return results_[instruction].values[lane & results_[instruction].index_mask];
  }
  double sample(u32 instruction, u32 lane) const {
    return batch_.twins == 1 ? result(instruction, lane)
                             : pair_mean(result(instruction, lane), result(instruction, lanes_ + lane));
  }
  double draw(u32 index, u32 lane) const { return step_normals_[std::size_t{index} * width_ + lane]; }
  double asset(u32 index, AssetRow row, u32 lane) { return assets_[index * asset_rows + row][lane]; }

 private:
  void next_normals();
  void advance_assets(const double* row);
  void run(const Code& code, const double* constants, const double* columns, u32 round, u32 first_state);

  const Batch& batch_;
  const Stages& stages_;
  std::unique_ptr<NormalSource> source_;
  u32 lanes_;
  u32 width_;  // of a row: the paths of all lanes
  u32 buffered_steps_;
  bool keep_bridge_ = false;
  Rows normals_, mirrored_, shocks_, assets_, states_, sums_, temporaries_;
  std::vector<Operand> results_;
  std::vector<const double*> independent_;
  std::unique_ptr<bool[]> grown_;
  Frame frame_;

  u32 round_ = 0;
  u64 steps_to_draw_ = 0;  // in the lanes' remaining paths
  u32 steps_drawn_ = 0;    // and not yet used
  const double* step_normals_ = nullptr;
};

}  // namespace lockstep
