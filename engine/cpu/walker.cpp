// The order of the stages.
#include "engine/cpu/walker.hpp"

#include <utility>

#include "engine/plan/sweep.hpp"
#include "models/asset.hpp"
#include "rng/philox.hpp"

namespace lockstep {
namespace {

// In Black-Scholes steps of one path: some 10 ms on the slowest instruction set.
constexpr double poll_cost = 512;

}  // namespace

Walker::Walker(const Batch& batch, const Stages& stages, std::unique_ptr<NormalSource> source, Progress* progress)
    : batch_(batch),
      stages_(stages),
      walk_(stages.walk(batch.is_single)),
      progress_(progress),
      steps_between_polls_(1 + static_cast<u32>(poll_cost * batch.steps() / std::max(batch.path_cost, 1.0))),
      source_(std::move(source)),
      lanes_(source_->lanes()),
      width_(lanes_ * batch.sample_paths),
      buffered_steps_(std::max(philox_normals(batch.is_single), 512 / std::max(width_, 128U) / batch.step_draws * 2)),
      keep_bridge_(batch.sweep ? batch.sweep->layout.has_bridge : batch.reads_bridge()),
      normals_(buffered_steps_ * batch.step_draws + 3, lanes_),
      mirrored_(batch.sample_paths == 2 ? buffered_steps_ * batch.step_draws : 0, width_),
      shocks_(1, width_),
      interests_(batch.layout.rates, width_),
      deviations_(batch.layout.drivers.size(), width_),
      assets_(first_row(batch.layout.total), width_),
      states_(std::size_t{batch.lane_samples()} * batch.states, width_),
      sums_(2, lanes_),
      survivors_(batch.segments() > 1 ? lanes_ : 0, batch.segments()),
      set_aside_(batch.segments() > 1 ? batch.layout.total.state + batch.states : 0, width_),
      asset_rows_(batch.asset_count()),
      independent_(batch.asset_count()),
      grown_(std::make_unique<bool[]>(batch.asset_count())),
      frame_{.lanes = width_,
             .layouts = batch.layout.assets.data(),
             .spots = batch.spots(),
             .assets = asset_rows_.data(),
             .grown = grown_.get()} {
  for (const auto& [shape, first] : batch.layout.assets) asset_rows_[first.asset] = assets_[first_row(first)];
}

void Walker::seek(u64 first_lane, u32 wanted_lanes) {
  wanted_lanes_ = wanted_lanes;
  source_->seek(first_lane);
  round_ = 0;
  if (!batch_.restarts.empty()) {
    restart_ = &batch_.restarts[batch_.chunking.replicate(first_lane / chunk_lanes) * batch_.restart_size()];
    first_step_ = static_cast<u32>(*restart_);
  }
  steps_to_draw_ = u64{batch_.lane_samples()} * (batch_.steps() - first_step_);
  steps_drawn_ = 0;
}

void Walker::pair_normals(double* rows) const {
  const std::size_t half = std::size_t{batch_.step_draws} / 2 * width_;
  for (const auto& [shape, first] : batch_.layout.assets) {
    double* const own = rows + std::size_t{first.normal} * width_;
    for (u32 i = 0; i < shape.process.dimensions.normals * width_; ++i) own[i] = paired_normal(own[i], own[half + i]);
  }
}

void Walker::next_normals() {
  if (steps_drawn_ == 0) {
    steps_drawn_ = static_cast<u32>(std::min<u64>(buffered_steps_, steps_to_draw_));
    steps_to_draw_ -= steps_drawn_;
    source_->fill(normals_[0], steps_drawn_ * batch_.step_draws);
    if (batch_.sample_paths == 2)
      stages_.mirror(normals_[0], mirrored_[0], steps_drawn_ * batch_.step_draws, width_ / 2);
    unused_normals_ = batch_.sample_paths == 2 ? mirrored_[0] : normals_[0];
  }
  if (batch_.pairs_draws) pair_normals(unused_normals_);
  step_normals_ = std::exchange(unused_normals_, unused_normals_ + std::size_t{batch_.step_draws} * width_);
  --steps_drawn_;
}

void Walker::advance_assets(u32 step) {
  const StateLayout& layout = batch_.layout;
  for (const auto& [shape, first] : layout.assets)
    independent_[first.asset] = step_normals_ + std::size_t{first.normal} * width_;
  double* deviations = deviations_[0];
  for (const u32 driver : layout.drivers) {
    walk_.expect_deviations(layout.assets[driver].shape, batch_.step_of(driver, step), asset_rows_[driver],
                            std::exchange(deviations, deviations + width_), width_);
  }
  for (u32 turn = 0; turn < layout.total.asset; ++turn) {
    const auto& [shape, first] = layout.assets[asset_in_turn(turn, layout.total.asset, layout.rates)];
    walk_.advance({.shape = shape,
                   .step = batch_.step_of(first.asset, step),
                   .rows = asset_rows_[first.asset],
                   .normals = normals_of(first.asset),
                   .keeps_bridge = keep_bridge_,
                   .lanes = width_,
                   .others = {interests_[0], deviations_[0]},
                   .interest = interests_[0] + std::size_t{std::min(turn, layout.rates)} * width_});
    grown_[first.asset] = false;
  }
  frame_.draws = step_normals_ + std::size_t{batch_.layout.total.normal} * width_;
}

void Walker::run(const WalkStages& stages, const Code& code, const double* constants, const double* columns, u32 round,
                 u32 first_state) {
  interpreter_.run(stages, frame_, code, constants, columns, states_[round * batch_.states + first_state]);
}

void Walker::start_paths() {
  const auto fill = [&](double* row, double value) { walk_.fill(row, value, width_); };
  for (const AssetLayout& asset : batch_.layout.assets) {
    for (u32 k = 0; k < asset.shape.states(); ++k)
      fill(asset_state(asset.first, k), asset.start(k, batch_.starts().data(), restart_));
  }
  const double* const states =
      restart_ != nullptr ? restart_ + restart_size(batch_.layout.total.state) : &batch_.header[batch_.states_offset()];
  for (u32 state = 0; state < batch_.states; ++state) fill(states_[round_ * batch_.states + state], states[state]);
  if (batch_.segments() > 1) survivors_.start();
}

// The values do not move.
void Walker::set_width(u32 width) {
  frame_.lanes = width_ = width;
  states_.set_lanes(width);
}

// Calls visit(first row, how many follow one another, the first's place among those that are set aside).
template <class Visit>
void Walker::each_state_row(const Visit& visit) {
  for (const auto& [shape, first] : batch_.layout.assets) visit(asset_state(first, 0), shape.states(), first.state);
  visit(states_[0], batch_.states, batch_.layout.total.state);
}

// A row of 1 for each path that is over, and 0 for the others.
const double* Walker::find_ended() {
  double* const flags = shocks_[0];
  walk_.fill(flags, 1, width_);
  const double* range = &batch_.header[batch_.first_range];
  for (const u32 state : batch_.ending_states)
    walk_.clear_outside(states_[state], std::exchange(range, range + 2), flags, width_);
  return flags;
}

void Walker::set_aside(u32 column) {
  const u32 lane = survivors_.lanes()[column];
  const u32 columns = width_ / batch_.sample_paths;
  each_state_row([&](const double* row, u32 count, u32 place) {
    for (u32 k = 0; k < count; ++k, row += width_) {
      for (u32 side = 0; side < batch_.sample_paths; ++side)
        set_aside_[place + k][side * lanes_ + lane] = row[side * columns + column];
    }
  });
}

// Returns whether any sample goes on.
bool Walker::end_segment(u32 segment) {
  const u32 columns = width_ / batch_.sample_paths;
  const double* const is_ended = find_ended();
  const u32 were_live = survivors_.live();
  for (u32 column = 0; column < were_live; ++column) {
    const u32 lane = survivors_.lanes()[column];
    // The second flag is the antithetic path's, or else the same.
    if (lane < wanted_lanes_ && is_ended[column] * is_ended[width_ - columns + column] == 0) continue;
    set_aside(column);
    survivors_.end(lane, segment);
  }
  if (survivors_.live() == 0) return false;
  const std::span<const u32> kept = survivors_.pack(segment + 1, std::max(walk_.width, 8U));
  if (survivors_.live() == were_live) return true;

  source_->keep({.width = columns, .columns = kept, .lanes = survivors_.lanes(), .live = survivors_.live()});
  path_columns_.clear();
  for (u32 side = 0; side < batch_.sample_paths; ++side) {
    for (const u32 column : kept) path_columns_.push_back(side * columns + column);
  }
  keep_columns(unused_normals_, std::size_t{steps_drawn_} * batch_.step_draws, width_, path_columns_);
  const auto narrow_width = static_cast<u32>(path_columns_.size());
  for (const auto& [shape, first] : batch_.layout.assets) {
    keep_columns(asset_state(first, 0), shape.states(), width_, path_columns_);
    std::copy_n(asset_state(first, 0), shape.states() * narrow_width,
                asset_rows_[first.asset] + std::size_t{log_return_row} * narrow_width);
  }
  keep_columns(states_[0], batch_.states, width_, path_columns_);
  set_width(narrow_width);
  return true;
}

// Gives every lane its own column again, for the closing events and the settlement.
void Walker::bring_back() {
  if (survivors_.live() == lanes_) return;
  for (u32 column = 0; column < survivors_.live(); ++column) set_aside(column);
  set_width(lanes_ * batch_.sample_paths);
  each_state_row([&](double* row, u32 count, u32 place) { std::copy_n(set_aside_[place], count * width_, row); });
  std::fill_n(grown_.get(), batch_.asset_count(), false);
}

void Walker::walk(const Watcher& watcher) {
  walk([](u32, const Batch::PlacedEvent&) {},
       [&](u32 step, const Batch::PlacedEvent* event) {
         if (watcher) watcher(step, event);
       });
}

void Walker::settle(std::size_t trade, u32 round) {
  const Batch::Settlement& settlement = batch_.settlement_of(trade);
  const double* constants = batch_.trade_numbers_of(trade) + Batch::first_constant;
  run(stages_.doubles, *settlement.code, constants, constants + settlement.columns, round, settlement.first_state);
}

void Walker::count_outcomes(u32 round, u32 valid, i64* counters) {
  for (const auto [state, first_counter] : batch_.counts) {
    const double* outcomes = states_[round * batch_.states + state];
    for (u32 pair_side = 0; pair_side < batch_.sample_paths; ++pair_side, outcomes += lanes_) {
      for (u32 lane = 0; lane < valid; ++lane) ++counters[first_counter + static_cast<u32>(outcomes[lane])];
    }
  }
}

u32 Walker::valid_lanes(u32 wanted, u32 round) const {
  const u32 lane_samples = batch_.lane_samples();
  return wanted == lanes_ * lane_samples ? lanes_ : divide_up(wanted - round, lane_samples);
}

void Walker::run_lanes(u64 chunk, u32 wanted, Tally* tallies, i64* counters) {
  const u32 rounds = std::min(batch_.lane_samples(), wanted);
  for (u32 round = 0; round < rounds; ++round) {
    walk();
    count_outcomes(round, valid_lanes(wanted, round), counters);
  }
  Tally* tally = tallies + batch_.chunking.replicate(chunk);
  for (std::size_t trade = 0; trade < batch_.trades.size(); ++trade, tally += batch_.chunking.replicates) {
    if (trade % 16 == 15 && progress_ != nullptr) progress_->poll();
    const u32 value = batch_.settlement_of(trade).code->value;
    for (u32 round = 0; round < rounds; ++round) {
      settle(trade, round);
      tally->paid += stages_.accumulate(results(value), batch_.sample_paths == 2,
                                        batch_.trade_numbers_of(trade)[Batch::anchor_number],
                                        valid_lanes(wanted, round), round == 0, sums_[0], lanes_);
    }
    if (batch_.is_binned) stages_.bin(sums_[0], counters + batch_.shared_counters + trade * bin_counters, lanes_);
    stages_.tally(sums_[0], chunk, *tally, lanes_);
  }
}

void Walker::run_tile(u64 tile, Tally* tallies, i64* counters) {
  for (u64 chunk = tile * tile_chunks; chunk < (tile + 1) * tile_chunks; chunk += lanes_ / chunk_lanes) {
    const u32 wanted = batch_.chunking.wanted(chunk, lanes_ * batch_.lane_samples());
    if (wanted == 0) return;
    seek(chunk * chunk_lanes, wanted);
    run_lanes(chunk, wanted, tallies, counters);
  }
}

}  // namespace lockstep
