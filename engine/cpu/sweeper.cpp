// Walks a run of lanes forward onto a tape, and then back with their adjoints.
#include <bit>

#include "engine/cpu/walker.hpp"
#include "engine/plan/sweep.hpp"

namespace lockstep {
namespace {

class Sweeper final : public Walker {
 public:
  Sweeper(const Batch& batch, const Stages& stages, u64 wanted_lanes, Progress* progress)
      : Walker(batch, stages, wanted_lanes, progress),
        sweep_(*batch.sweep),
        layout_(sweep_.layout),
        floats_((u64{batch.steps()} + 1) * layout_.step_floats * width_),
        doubles_(layout_.tape_doubles(batch.steps()), width_),
        registers_(layout_.registers(), width_),
        normals_back_(batch.step_draws, width_),
        shock_bars_(1, width_) {}

 private:
  void run_lanes(u64 chunk, u32 wanted, Tally* /*tallies*/, i64* counters) override {
    counters_ = counters;
    shared_bin_ = batch_.chunking.replicates > 1 ? batch_.chunking.replicate(chunk) % sweep_bins : sweep_bins;
    is_lost_ = 0;
    for (u32 round = 0; round < std::min(batch_.lane_samples(), wanted); ++round) {
      walk_forward();
      walk_back(round, valid_lanes(wanted, round));
    }
    counters[0] += is_lost_;
  }

  Bins bins(u64 row) { return {counters_ + row * sweep_bins, shared_bin_, &is_lost_}; }

  // Of the path after so many steps. The normals of the last come first.
  float* floats(u32 steps, u32 index) { return &floats_[(u64{steps} * layout_.step_floats + index) * width_]; }

  double* doubles(u32 step, std::size_t event) {
    const bool is_last = batch_.events[event].cadence == Batch::Event::Cadence::last_step;
    return doubles_[u64{is_last ? batch_.steps() : step} * layout_.step_doubles + sweep_.events[event].first_double];
  }

  // Calls visit(row of an asset, its floats).
  template <class Visit>
  void each_asset_row(u32 steps, const Visit& visit) {
    u32 index = batch_.step_draws;
    for (u32 asset = 0; asset < layout_.assets; ++asset) {
      const u32 rows = batch_.assets[asset].diffusion == Diffusion::heston ? 2 : 1;
      visit(assets_[asset * asset_rows + log_return_row], floats(steps, index), u64{rows} * width_);
      index += rows;
    }
  }

  void walk_forward() {
    start_paths();
    each_asset_row(0, stages_.sweep.narrow);
    const auto save_states = [&](u32 step, const Batch::Event& event) {
      const std::size_t which = &event - batch_.events.data();
      double* to = doubles(step, which);
      for (const u32 state : sweep_.events[which].states_read)
        to = std::copy_n(states_[round_ * batch_.states + state], width_, to);
    };
    walk(save_states, [&](u32 step, const Batch::Event* event) {
      if (event != nullptr) return;
      stages_.sweep.narrow(step_normals_, floats(step + 1, 0), u64{batch_.step_draws} * width_);
      each_asset_row(step + 1, stages_.sweep.narrow);
    });
  }

  void run_back(const Sweep::Back& back, const double* columns) {
    walk_.interpret(frame_, {back.code->instructions.data(), static_cast<u32>(back.code->instructions.size()),
                             batch_.header.data() + back.first_constant, columns, registers_[0]});
  }

  // Leaves the assets and the normals as they stood after the step.
  void restore(u32 step, const double* row) {
    stages_.sweep.widen(floats(step + 1, 0), normals_back_[0], u64{batch_.step_draws} * width_);
    step_normals_ = normals_back_[0];
    each_asset_row(layout_.has_bridge ? step : step + 1,
                   [&](double* to, const float* from, u64 count) { stages_.sweep.widen(from, to, count); });
    if (layout_.has_bridge) return advance_assets(row);
    std::fill_n(grown_.get(), layout_.assets, false);
    frame_.draws = normals_back_[batch_.step_draws - batch_.own_draws];
  }

  void retreat_events(u32 step, const double* row) {
    for (std::size_t which = batch_.events.size(); which-- > 0;) {
      if (!is_due(batch_.events[which], step)) continue;
      const Sweep::Back& back = sweep_.events[which];
      for (std::size_t i = 0; i < back.states_read.size(); ++i) {
        std::copy_n(doubles(step, which) + i * width_, width_, registers_[back.states_read[i]]);
      }
      run_back(back, row + batch_.events[which].columns);
      for (u32 i = 0; i < back.columns.size(); ++i) {
        stages_.sweep.add_rounded(registers_[layout_.first_event_column() + i],
                                  bins(layout_.step_row(step) + back.first_sum + i), width_);
      }
    }
  }

  void retreat_assets(u32 step, const double* row) {
    const double* own = normals_back_[0];
    const HestonSlopes* slopes = batch_.slopes.data() + u64{step} * layout_.heston_assets;
    u32 first_float = batch_.step_draws;
    u64 first_sum = layout_.step_row(step);
    for (u32 asset = 0; asset < layout_.assets; ++asset) {
      const AssetShape shape = batch_.assets[asset];
      independent_[asset] = own;
      stages_.sweep.retreat(
          {shape, row, slopes, batch_.tables.data(), floats(step, first_float), assets_[asset * asset_rows],
           shocks_of(asset), own, layout_.has_bridge, registers_[layout_.bar(asset, Bar{})], shock_bars_[0],
           bins(first_sum), bins(layout_.step_row(batch_.steps())).row},
          width_);
      for (u32 other = 0; asset > 0 && other <= asset; ++other) {
        stages_.sweep.add_product(shock_bars_[0], independent_[other], registers_[layout_.loading(asset, other)],
                                  width_);
      }
      const u32 is_heston = shape.diffusion == Diffusion::heston ? 1 : 0;
      own += u64{shape.factors()} * width_;
      row += shape.step_size();
      slopes += is_heston;
      first_float += 1 + is_heston;
      first_sum += step_adjoints(shape);
    }
  }

  void walk_back(u32 round, u32 valid) {
    const double* const unused_normals = step_normals_;
    std::fill(std::copy_n(states_[round * batch_.states], batch_.states * width_, registers_[0]),
              registers_[layout_.registers()], 0.0);
    for (u32 twin = 0; twin < batch_.twins; ++twin)
      std::fill_n(registers_[layout_.seed()] + twin * lanes_, valid, 1 / sweep_.unit);
    run_back(sweep_.settlement, batch_.terms_of(0) + Batch::first_constant + batch_.settlement_of(0).columns);
    for (u32 step = batch_.steps(); step-- > 0;) {
      if (step % steps_between_polls_ == steps_between_polls_ - 1 && progress_ != nullptr) progress_->poll();
      const double* row = &batch_.rows[u64{step} * batch_.row_size];
      restore(step, row);
      retreat_events(step, row);
      retreat_assets(step, row);
    }
    for (u32 i = layout_.first_summed(); i < layout_.registers(); ++i)
      stages_.sweep.add_fixed(registers_[i], bins(layout_.register_row(i)), width_);
    step_normals_ = unused_normals;
  }

  const Sweep& sweep_;
  const SweepLayout& layout_;
  std::vector<float> floats_;
  Rows doubles_, registers_, normals_back_, shock_bars_;
  i64* counters_ = nullptr;
  u32 shared_bin_ = 0;
  u32 is_lost_ = 0;
};

}  // namespace

std::unique_ptr<Walker> make_walker(const Batch& batch, const Stages& stages, Progress* progress) {
  const u64 lanes = (batch.chunking.samples - 1) / batch.lane_samples() + 1;
  if (!batch.sweep) return std::make_unique<Walker>(batch, stages, lanes, progress);
  // Few enough lanes for the tape to stay in the second-level cache.
  const u64 cached = std::bit_floor(limits::mebibyte / (batch.sweep->layout.tape_bytes(batch.steps()) * batch.twins));
  return std::make_unique<Sweeper>(batch, stages, std::min(lanes, std::max<u64>(cached, 64)), progress);
}

}  // namespace lockstep
