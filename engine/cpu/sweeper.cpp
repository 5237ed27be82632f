// Walks a run of lanes forward onto a tape, and then walks back the paths that have adjoints.
#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "engine/cpu/walker.hpp"
#include "engine/plan/sweep.hpp"

namespace lockstep {
namespace {

constexpr u32 most_picked = 128;  // so that their registers stay in the first-level cache

class Sweeper final : public Walker {
 public:
  Sweeper(const Batch& batch, const Stages& stages, u64 wanted_lanes, Progress* progress)
      : Walker(batch, stages, wanted_lanes, progress),
        sweep_(*batch.sweep),
        layout_(sweep_.layout),
        tape_width_(width_),
        floats_((u64{batch.steps()} + 1) * layout_.step_floats() * width_),
        doubles_(layout_.tape_doubles(batch.steps()), width_),
        settled_(layout_.registers(), width_),
        registers_(layout_.registers(), width_),
        normals_back_(batch.step_draws, width_),
        before_(batch.layout.most(&AssetShape::states), width_),
        shock_adjoints_(1, width_),
        losses_(1, width_),
        is_live_(width_),
        columns_(width_),
        tape_columns_(2 * std::size_t{width_}) {}

 private:
  void run_lanes(u64 chunk, u32 wanted, Tally* /*tallies*/, i64* counters) override {
    counters_ = counters;
    shared_bin_ = batch_.chunking.replicates > 1 ? batch_.chunking.replicate(chunk) % sweep_bins : sweep_bins;
    waiting_.assign(most_picked, {counters, {}});  // these add 0
    for (u32 round = 0; round < std::min(batch_.lane_samples(), wanted); ++round) {
      walk_forward();
      reverse_settlement(round, valid_lanes(wanted, round));
      drop_paths_without_adjoints();
      const u32 last = batch_.segments() - 1;
      if (last > 0) in_groups([&](u32 segment) { return segment < last; }, 0, [&] { close_early_paths(); });
      for (u32 segment = batch_.segments(); segment-- > 0;)
        in_groups([&](u32 own) { return own >= segment; }, segment, [&] { walk_back(segment); });
      narrow_to(tape_width_);
    }
    for (const CellAddition& addition : waiting_) addition.make();
  }

  void narrow_to(u32 width) {
    set_width(width);
    for (Rows* rows : {&registers_, &normals_back_, &before_}) rows->set_lanes(width);
  }

  Bins bins(u64 row) { return {counters_ + row * sweep_bins, picked_, shared_bin_, losses_[0]}; }

  // Of the path after so many steps. The normals of the last come first.
  float* floats(u32 steps, u32 index) { return &floats_[(u64{steps} * layout_.step_floats() + index) * tape_width_]; }

  double* doubles(u32 step, std::size_t event, std::size_t index) {
    const bool is_last = batch_.events[event].cadence == Batch::PlacedEvent::Cadence::last_step;
    return doubles_[u64{is_last ? batch_.steps() : step} * layout_.step_doubles + sweep_.events[event].first_double +
                    index];
  }

  // Calls visit(row of an asset, its floats).
  template <class Visit>
  void each_asset_row(u32 steps, const Visit& visit) {
    for (const auto& [shape, first] : batch_.layout.assets) {
      for (u32 k = 0; k < shape.states(); ++k)
        visit(asset_state(first, k), floats(steps, layout_.taped_state(first, k)));
    }
  }

  void walk_forward() {
    const auto save_row = [&](const double* row, float* to) { stages_.sweep.narrow(row, to, width_); };
    start_paths();
    each_asset_row(0, save_row);
    const auto save_states = [&](u32 step, const Batch::PlacedEvent& event) {
      const std::size_t which = &event - batch_.events.data();
      std::size_t index = 0;
      for (const u32 state : sweep_.events[which].states_read)
        std::copy_n(states_[round_ * batch_.states + state], width_, doubles(step, which, index++));
    };
    walk(save_states, [&](u32 step, const Batch::PlacedEvent* event) {
      if (event != nullptr) return;
      for (u32 i = 0; i < batch_.step_draws; ++i) save_row(draws(i), floats(step + 1, i));
      each_asset_row(step + 1, save_row);
    });
  }

  void run_back(const Sweep::ReversedEvent& back, const double* columns, Rows& registers) {
    interpreter_.run(walk_, frame_, *back.code, batch_.header.data() + back.first_constant, columns, registers[0]);
  }

  // The adjoints of its columns are final, so they are summed and cleared.
  void reverse_settlement(u32 round, u32 valid) {
    std::fill(std::copy_n(states_[round * batch_.states], batch_.states * width_, settled_[0]),
              settled_[layout_.registers()], 0.0);
    for (u32 pair_side = 0; pair_side < batch_.sample_paths; ++pair_side)
      std::fill_n(settled_[layout_.seed()] + pair_side * lanes_, valid, 1 / sweep_.unit);
    run_back(sweep_.settlement, batch_.trade_numbers_of(0) + Batch::first_constant + batch_.settlement_of(0).columns,
             settled_);
    std::iota(columns_.begin(), columns_.end(), 0);
    picked_ = {columns_.data(), width_, true};
    for (u32 column = 0; column < width_; ++column) is_live_[column] = column % lanes_ < valid ? 1 : 0;
    add_whole_paths(settled_, layout_.first_settlement_column(), layout_.first_asset_adjoint());
    std::fill(settled_[layout_.first_settlement_column()], settled_[layout_.first_asset_adjoint()], 0.0);
  }

  // Paths that are not live only fill up the lanes. Zero times an infinite derivative must not count against the rest.
  void add_whole_paths(Rows& registers, u32 first, u32 end) {
    for (u32 k = 0; k < picked_.count; ++k) {
      for (u32 i = first; i < end && is_live_[picked_.columns[k]] == 0; ++i) registers[i][k] = 0;
    }
    for (u32 i = first; i < end; ++i) stages_.sweep.add_fixed(registers[i], bins(layout_.register_row(i)));
    count_losses();
  }

  void count_losses() {
    for (u32 k = 0; k < picked_.count; ++k) {
      if (std::exchange(losses_[0][k], 0) != 0 && is_live_[picked_.columns[k]] != 0) ++counters_[0];
    }
  }

  // Such a path, like one that ends out of the money, would add 0 to every sum.
  void drop_paths_without_adjoints() {
    has_adjoints_ = is_live_;
    for (u32 path = 0; path < tape_width_; ++path) {
      u32 i = layout_.first_summed();
      while (i < layout_.registers() && settled_[i][path] == 0) ++i;
      if (i == layout_.registers()) has_adjoints_[path] = 0;
    }
  }

  u32 last_segment(u32 path) const { return batch_.segments() == 1 ? 0 : survivors_.last_segment(path % lanes_); }

  // Where the tape has a path in that segment. One that has ended reads the first column.
  u32 tape_column(u32 path, u32 segment) const {
    if (segment == 0) return path;
    return last_segment(path) < segment
               ? 0
               : path / lanes_ * survivors_.width(segment) + survivors_.column(path % lanes_, segment);
  }

  // Picks the paths with adjoints whose last segment is wanted, a group at a time, and calls take(). Others fill up a
  // chunk, with adjoints of 0. All paths go in order if leaving some out would not pay for the picking.
  template <class IsWanted, class Take>
  void in_groups(const IsWanted& is_wanted, u32 segment, const Take& take) {
    u32 live = 0;
    for (u32 path = 0; path < tape_width_; ++path)
      live += is_live_[path] = has_adjoints_[path] != 0 && is_wanted(last_segment(path)) ? 1 : 0;
    u32 count = divide_up(live, chunk_lanes) * chunk_lanes;
    std::iota(columns_.begin(), columns_.end(), 0);
    if (4 * count > 3 * tape_width_ && segment == 0) count = tape_width_;
    if (count < tape_width_) std::ranges::stable_partition(columns_, [&](u32 path) { return is_live_[path] != 0; });
    for (u32 first = 0; first < count; first += most_picked) {
      picked_ = {&columns_[first], std::min(count - first, most_picked), count == tape_width_};
      narrow_to(picked_.count);
      for (u32 i = 0; i < layout_.registers(); ++i) stages_.sweep.pick_doubles(settled_[i], picked_, registers_[i]);
      for (u32 k = 0; k < picked_.count; ++k) {
        for (u32 i = 0; i < layout_.registers() && is_live_[picked_.columns[k]] == 0; ++i) registers_[i][k] = 0;
      }
      take();
    }
  }

  // For an earlier segment to go on from.
  void put_back() {
    for (u32 k = 0; k < picked_.count; ++k) {
      const u32 path = picked_.columns[k];
      for (u32 i = 0; i < layout_.registers() && is_live_[path] != 0; ++i) settled_[i][path] = registers_[i][k];
    }
    count_losses();
  }

  Picked on_tape(u32 segment, u32* columns) const {
    if (segment == 0) return picked_;
    for (u32 k = 0; k < picked_.count; ++k) columns[k] = tape_column(picked_.columns[k], segment);
    return {columns, picked_.count, false};
  }

  // The floats before a segment's first step were taped in the segment before.
  void pick_floats(u32 steps, const float* row, double* to) {
    stages_.sweep.pick_floats(row, steps == segment_start_ ? before_segment_ : in_segment_, to);
  }

  // Leaves the assets and the normals as they stood after the step.
  void restore(u32 step) {
    for (u32 i = 0; i < batch_.step_draws; ++i) pick_floats(step + 1, floats(step + 1, i), normals_back_[i]);
    step_normals_ = normals_back_[0];
    const u32 steps = layout_.has_bridge ? step : step + 1;
    each_asset_row(steps, [&](double* to, const float* from) { pick_floats(steps, from, to); });
    if (layout_.has_bridge) return advance_assets(step);
    std::fill_n(grown_.get(), batch_.asset_count(), false);
    frame_.draws = normals_back_[batch_.step_draws - batch_.own_draws];
  }

  // The closing events ran with every path in its own column.
  void reverse_events(u32 step, bool only_closing = false) {
    for (std::size_t which = batch_.events.size(); which-- > 0;) {
      const Batch::PlacedEvent& event = batch_.events[which];
      const bool closes = event.cadence == Batch::PlacedEvent::Cadence::last_step;
      if (!batch_.is_due(event, step) || (only_closing && !closes)) continue;
      const Sweep::ReversedEvent& back = sweep_.events[which];
      for (std::size_t i = 0; i < back.states_read.size(); ++i)
        stages_.sweep.pick_doubles(doubles(step, which, i), closes ? picked_ : in_segment_,
                                   registers_[back.states_read[i]]);
      run_back(back, batch_.numbers_of(step) + event.columns, registers_);
      for (u32 i = 0; i < back.columns.size(); ++i) {
        stages_.sweep.add_rounded(registers_[layout_.first_event_column() + i],
                                  bins(layout_.step_row(step) + back.first_sum + i));
      }
    }
  }

  void reverse_assets(u32 step) {
    const double* const slopes = batch_.slopes.data() + u64{step} * layout_.assets.slope;
    for (const auto& [shape, first] : batch_.layout.assets) {
      const u32 asset = first.asset;
      for (u32 k = shape.process.dimensions.is_local ? 0 : 1; k < shape.states(); ++k)
        pick_floats(step, floats(step, layout_.taped_state(first, k)), before_[k]);
      independent_[asset] = normals_back_[first.normal];
      stages_.sweep.reverse(
          {.shape = shape,
           .step = {batch_.step_of(asset, step).numbers, batch_.tables[asset].data(), slopes + first.slope},
           .before = before_[0],
           .after = asset_rows_[first.asset],
           .shocks = walk_.correlate(normals_of(asset), width_),
           .own = independent_[asset],
           .has_bridge = layout_.has_bridge,
           .adjoints = registers_[layout_.asset_adjoints(first)],
           .rate_adjoints = registers_[layout_.asset_adjoints(batch_.layout.first_rate())],
           .shock_adjoints = shock_adjoints_[0],
           .sums = bins(layout_.step_row(step) + first.sum),
           .cells = bins(sweep_.first_cells[asset]).row,
           .waiting = waiting_.data()});
      for (u32 other = 0; asset > 0 && other <= asset; ++other) {
        stages_.sweep.add_product(shock_adjoints_[0], independent_[other], registers_[layout_.loading(asset, other)],
                                  width_);
      }
    }
  }

  // The processor does not foresee a tape that is read backwards. Inline, or GCC drops it as a call without effects.
  template <class Number>
  LOCKSTEP_INLINE void prefetch(const Number* first_row, u64 rows, u32 leftmost, u32 rightmost) const {
    constexpr u32 line = 64 / sizeof(Number);
    for (u64 row = 0; row < rows; ++row) {
      for (u32 i = leftmost / line * line; i <= rightmost; i += line)
        __builtin_prefetch(first_row + row * tape_width_ + i, 0, 2);
    }
  }

  // The closing events of paths that are over read no asset: see hide_prices.
  void close_early_paths() {
    reverse_events(batch_.steps() - 1, true);
    put_back();
  }

  void walk_back(u32 segment) {
    segment_start_ = batch_.segment_start(segment);
    in_segment_ = on_tape(segment, tape_columns_.data());
    before_segment_ = on_tape(std::max(segment, 1U) - 1, &tape_columns_[tape_width_]);
    const auto [leftmost, rightmost] =
        std::minmax_element(in_segment_.columns, in_segment_.columns + in_segment_.count);
    for (u32 step = batch_.segment_ends[segment]; step-- > segment_start_;) {
      if (step % steps_between_polls_ == steps_between_polls_ - 1 && progress_ != nullptr) progress_->poll();
      if (step > 0) {
        prefetch(floats(step - 1, 0), layout_.step_floats(), *leftmost, *rightmost);
        prefetch(doubles_[u64{step - 1} * layout_.step_doubles], layout_.step_doubles, *leftmost, *rightmost);
      }
      restore(step);
      reverse_events(step);
      reverse_assets(step);
    }
    segment > 0 ? put_back() : add_whole_paths(registers_, layout_.first_summed(), layout_.registers());
  }

  const Sweep& sweep_;
  const SweepLayout& layout_;
  const u32 tape_width_;
  AlignedVector<float> floats_;
  Rows doubles_, settled_;                                            // of all paths, as the floats are
  Rows registers_, normals_back_, before_, shock_adjoints_, losses_;  // of the picked ones
  std::vector<char> is_live_, has_adjoints_;                          // by path; the first is of the group in hand
  std::vector<u32> columns_, tape_columns_;
  std::vector<CellAddition> waiting_;
  Picked picked_ = {};                            // by path
  Picked in_segment_ = {}, before_segment_ = {};  // the same, by their columns on the tape
  u32 segment_start_ = 0;
  i64* counters_ = nullptr;
  u32 shared_bin_ = 0;
};

}  // namespace

std::unique_ptr<Walker> make_walker(const Batch& batch, const Stages& stages, Progress* progress) {
  const u64 lanes = (batch.chunking.samples - 1) / batch.lane_samples() + 1;
  // Machine code touches a line of each state's row at once, and long rows all fall in the same few sets of the cache.
  const u64 apart = batch.states > 12 ? (batch.states > 28 ? 64 : 128) / batch.sample_paths : tile_lanes;
  if (!batch.sweep) return std::make_unique<Walker>(batch, stages, std::min(lanes, apart), progress);
  // Few enough lanes for the tape to stay in a core's share of the last-level cache.
  const u64 cached =
      std::bit_floor(4 * limits::mebibyte / (batch.sweep->layout.tape_bytes(batch.steps()) * batch.sample_paths));
  return std::make_unique<Sweeper>(batch, stages, std::min(lanes, std::max<u64>(cached, 64)), progress);
}

}  // namespace lockstep
