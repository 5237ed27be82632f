// Walks a run of lanes along their paths, one stage at a time over rows that stay in the cache.
#pragma once

#include <functional>

#include "engine/base/progress.hpp"
#include "engine/cpu/interpreter.hpp"
#include "engine/cpu/normal_source.hpp"
#include "engine/cpu/rows.hpp"
#include "engine/cpu/survivors.hpp"

namespace lockstep {

class Walker {
 public:
  // A long walk polls `progress`, if there is one.
  Walker(const Batch& batch, const Stages& stages, std::unique_ptr<NormalSource> source, Progress* progress = nullptr);
  Walker(const Batch& batch, const Stages& stages, u64 wanted_lanes, Progress* progress = nullptr)
      : Walker(batch, stages, make_normal_source(batch, stages, wanted_lanes), progress) {}

  virtual ~Walker() = default;

  const Batch& batch() const { return batch_; }
  u32 lanes() const { return lanes_; }
  u32 round() const { return round_; }  // that is being walked

  // Adds a tile to the tallies and counters of the batch's trades.
  void run_tile(u64 tile, Tally* tallies, i64* counters);

  // The rest is for this backend's traces and pilots. The second path of an antithetic pair is lanes() after the first.

  // Goes to the first path of each of the lanes from `first_lane`, a multiple of lanes(). Lanes past the wanted
  // ones may be left unfinished.
  void seek(u64 first_lane, u32 wanted_lanes = tile_lanes);

  // Walks each lane's next path. The watcher, if any, is called after each step and after each event in it.
  using Watcher = std::function<void(u32 step, const Batch::PlacedEvent* event)>;
  void walk(const Watcher& watcher = {});

  // Runs a trade's settlement on the paths walked in `round`, counted from the last seek.
  void settle(std::size_t trade, u32 round);

  // Of the event or settlement that ran last.
  Operand results(u32 instruction) const { return interpreter_.result(instruction); }
  double result(u32 instruction, u32 lane) const { return results(instruction)[lane]; }
  double sample(u32 instruction, u32 lane) const {
    return batch_.sample_paths == 1 ? result(instruction, lane)
                                    : pair_mean(result(instruction, lane), result(instruction, lanes_ + lane));
  }
  // These are rows.
  const double* draws(u32 index) const { return step_normals_ + std::size_t{index} * width_; }
  const double* payoff_state(u32 index, u32 round) { return states_[round * batch_.states + index]; }
  // State 0 is the log return.
  double* asset_state(const AssetOffsets& asset, u32 state) {
    return asset_rows_[asset.asset] + std::size_t{log_return_row + state} * width_;
  }

 protected:
  // Of the lanes from `chunk` on, of which `wanted` samples count.
  virtual void run_lanes(u64 chunk, u32 wanted, Tally* tallies, i64* counters);
  u32 valid_lanes(u32 wanted, u32 round) const;

  // before(step, event) is called before each event too.
  template <class Before, class After>
  void walk(const Before& before, const After& after);
  void start_paths();
  void set_width(u32 width);
  template <class Visit>
  void each_state_row(const Visit& visit);
  const double* find_ended();
  void set_aside(u32 column);
  bool end_segment(u32 segment);
  void bring_back();

  AssetNormals normals_of(u32 asset) {
    return {independent_.data(), batch_.header.data() + batch_.correlation_offset(), asset, shocks_[0]};
  }
  void count_outcomes(u32 round, u32 valid, i64* counters);
  void pair_normals(double* rows) const;  // of one step: see Batch::pairs_draws
  void next_normals();
  void advance_assets(u32 step);
  void run(const WalkStages& stages, const Code& code, const double* constants, const double* columns, u32 round,
           u32 first_state);

  const Batch& batch_;
  const Stages& stages_;
  const WalkStages& walk_;
  Progress* progress_;
  u32 steps_between_polls_;
  std::unique_ptr<NormalSource> source_;
  u32 lanes_;
  u32 width_;  // of a row: the paths of all lanes or, after a segment, of those that go on
  u32 buffered_steps_;
  bool keep_bridge_ = false;
  Rows normals_, mirrored_, shocks_, interests_, deviations_, assets_, states_, sums_;
  Interpreter interpreter_;
  Survivors survivors_;
  Rows set_aside_;  // the assets' and payoffs' states of each path, as it ended
  std::vector<u32> path_columns_;
  std::vector<double*> asset_rows_;  // where each asset's start
  std::vector<const double*> independent_;
  std::unique_ptr<bool[]> grown_;
  Frame frame_;

  const double* restart_ = nullptr;
  u32 first_step_ = 0;
  u32 wanted_lanes_ = 0;
  u32 round_ = 0;
  u64 steps_to_draw_ = 0;  // in the lanes' remaining paths
  u32 steps_drawn_ = 0;    // and not yet used
  double* unused_normals_ = nullptr;
  const double* step_normals_ = nullptr;
};

template <class Before, class After>
void Walker::walk(const Before& before, const After& after) {
  const auto run_events = [&](u32 step, bool are_closing) {
    for (const Batch::PlacedEvent& event : batch_.events) {
      if ((event.cadence == Batch::PlacedEvent::Cadence::last_step) != are_closing || !batch_.is_due(event, step))
        continue;
      before(step, event);
      run(walk_, *event.code, batch_.header.data() + event.constants, batch_.numbers_of(step) + event.columns, round_,
          event.first_state);
      after(step, &event);
    }
  };
  start_paths();
  u32 next_poll = first_step_ + steps_between_polls_;
  for (u32 step = first_step_, segment = 0;; ++segment) {
    for (; step < batch_.segment_ends[segment]; ++step) {
      if (step == next_poll && progress_ != nullptr) {
        progress_->poll();
        next_poll += steps_between_polls_;
      }
      next_normals();
      advance_assets(step);
      after(step, nullptr);
      run_events(step, false);
    }
    if (segment + 1 == batch_.segments() || !end_segment(segment)) break;
  }
  if (batch_.segments() > 1) bring_back();
  run_events(batch_.steps() - 1, true);
  ++round_;
}

// The walker that does the batch's work.
std::unique_ptr<Walker> make_walker(const Batch& batch, const Stages& stages, Progress* progress);

}  // namespace lockstep
