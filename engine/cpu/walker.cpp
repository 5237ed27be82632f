// The order of the stages.
#include "engine/cpu/walker.hpp"

#include <algorithm>

namespace lockstep {
namespace {

using Cadence = Batch::Event::Cadence;

std::size_t longest_code(const Batch& batch) {
  std::size_t longest = 0;
  for (const Batch::Event& event : batch.events) longest = std::max(longest, event.code->instructions.size());
  for (const Batch::Settlement& end : batch.settlements) longest = std::max(longest, end.code->instructions.size());
  return longest;
}

bool reads_bridge(const Batch::Event& event) {
  return std::any_of(event.code->instructions.begin(), event.code->instructions.end(),
                     [](const Instruction& instruction) { return instruction.op == Op::bridge_variance; });
}

}  // namespace

Walker::Walker(const Batch& batch, const Stages& stages, u64 wanted_lanes)
    : batch_(batch),
      stages_(stages),
      source_(make_normal_source(batch, stages, wanted_lanes)),
      buffered_steps_(2 * std::max(1U, 4 / batch.step_draws)),  // even, so that no Box-Muller pair is split
      keep_bridge_(std::any_of(batch.events.begin(), batch.events.end(), reads_bridge)),
      normals_(buffered_steps_ * batch.step_draws + 1, source_->lanes()),
      shocks_(1, source_->lanes()),
      assets_(batch.assets.size() * asset_rows, source_->lanes()),
      states_(std::size_t{batch.lane_paths()} * batch.states, source_->lanes()),
      sums_(3, source_->lanes()),
      temporaries_(longest_code(batch), source_->lanes()),
      results_(longest_code(batch)),
      independent_(batch.assets.size()),
      grown_(std::make_unique<bool[]>(batch.assets.size())),
      frame_{source_->lanes(), batch.assets.data(), reinterpret_cast<const AssetStart*>(batch.header.data()),
             assets_[0],       grown_.get(),        nullptr,
             temporaries_[0],  results_.data()} {}

void Walker::seek(u64 first_lane) {
  source_->seek(first_lane);
  round_ = 0;
  steps_to_draw_ = u64{batch_.lane_paths()} * batch_.steps();
  steps_drawn_ = 0;
}

void Walker::next_normals() {
  if (steps_drawn_ == 0) {
    steps_drawn_ = static_cast<u32>(std::min<u64>(buffered_steps_, steps_to_draw_));
    steps_to_draw_ -= steps_drawn_;
    source_->fill(normals_[0], steps_drawn_ * batch_.step_draws);
    step_normals_ = normals_[0];
  } else {
    step_normals_ += std::size_t{batch_.step_draws} * lanes();
  }
  --steps_drawn_;
}

void Walker::advance_assets(const double* row) {
  const double* own = step_normals_;
  for (u32 asset = 0; asset < batch_.asset_count(); ++asset) {
    const AssetShape shape = batch_.assets[asset];
    independent_[asset] = own;
    if (asset > 0) {
      stages_.correlate(&batch_.header[batch_.correlation_offset()], asset, independent_.data(), shocks_[0], lanes());
    }
    stages_.advance(shape, row, batch_.tables.data(), assets_[std::size_t{asset} * asset_rows],
                    asset > 0 ? shocks_[0] : own, own, keep_bridge_, lanes());
    grown_[asset] = false;
    own += std::size_t{shape.factors()} * lanes();
    row += shape.step_size();
  }
  frame_.draws = own;
}

void Walker::run(const Code& code, const double* constants, const double* columns, u32 round, u32 first_state) {
  stages_.interpret(frame_, {code.instructions.data(), static_cast<u32>(code.instructions.size()), constants, columns,
                             states_[round * batch_.states + first_state]});
}

void Walker::walk(const Watcher& watcher) {
  for (u32 asset = 0; asset < batch_.asset_count(); ++asset) {
    std::fill_n(assets_[asset * asset_rows + log_return_row], lanes(), 0.0);
    std::fill_n(assets_[asset * asset_rows + variance_row], lanes(), frame_.starts[asset].variance);
  }
  for (u32 state = 0; state < batch_.states; ++state) {
    std::fill_n(states_[round_ * batch_.states + state], lanes(), batch_.header[batch_.states_offset() + state]);
  }
  const double* row = batch_.rows.data();
  for (u32 step = 0; step < batch_.steps(); ++step, row += batch_.row_size) {
    next_normals();
    advance_assets(row);
    if (watcher) watcher(step, nullptr);
    for (const Batch::Event& event : batch_.events) {
      if (event.cadence == Cadence::flagged && row[event.columns - 1] == 0) continue;
      if (event.cadence == Cadence::last_step && step + 1 < batch_.steps()) continue;
      run(*event.code, batch_.header.data() + event.constants, row + event.columns, round_, event.first_state);
      if (watcher) watcher(step, &event);
    }
  }
  ++round_;
}

void Walker::settle(std::size_t trade, u32 round) {
  const Batch::Settlement& settlement = batch_.settlement_of(trade);
  const double* constants = batch_.terms_of(trade) + Batch::first_constant;
  run(*settlement.code, constants, constants + settlement.columns, round, settlement.first_state);
}

void Walker::run_tile(u64 tile, Tally* tallies) {
  const u32 lane_paths = batch_.lane_paths();
  const u64 end = std::min((tile + 1) * tile_lanes, batch_.lanes());
  for (u64 first_lane = tile * tile_lanes; first_lane < end; first_lane += lanes()) {
    const u64 paths = batch_.paths - first_lane * lane_paths;
    const auto rounds = static_cast<u32>(std::min<u64>(lane_paths, paths));
    seek(first_lane);
    for (u32 round = 0; round < rounds; ++round) walk();
    for (std::size_t trade = 0; trade < batch_.trades.size(); ++trade) {
      const u32 value = batch_.settlement_of(trade).code->value;
      for (u32 round = 0; round < rounds; ++round) {
        settle(trade, round);
        const u64 valid = paths >= u64{lanes()} * lane_paths ? lanes() : (paths - round + lane_paths - 1) / lane_paths;
        stages_.accumulate(results_[value], batch_.terms_of(trade)[Batch::anchor_term], static_cast<u32>(valid),
                           sums_[0], lanes());
      }
      stages_.tally(sums_[0], first_lane / chunk_lanes, tallies[trade], lanes());
    }
  }
}

void set_anchors(Batch& batch, const Stages& stages) {
  Walker walker(batch, stages, 1);
  walker.seek(0);
  walker.walk();
  for (std::size_t trade = 0; trade < batch.trades.size(); ++trade) {
    walker.settle(trade, 0);
    const double value = walker.result(batch.settlement_of(trade).code->value, 0);
    batch.terms[trade * batch.terms_size + Batch::anchor_term] = is_finite(value) ? value : 0;
  }
}

double find_fault(const Batch& batch, const Stages& stages, std::size_t trade, u64 chunk) {
  const u32 fault = batch.settlement_of(trade).code->fault;
  if (fault == Instruction::none) return 0;
  Walker walker(batch, stages, 1);
  const u64 first_lane = chunk * chunk_lanes;
  const auto offset = static_cast<u32>(first_lane % walker.lanes());
  walker.seek(first_lane - offset);
  for (u32 round = 0; round < batch.lane_paths(); ++round) {
    walker.walk();
    walker.settle(trade, round);
    for (u32 lane = 0; lane < chunk_lanes && (first_lane + lane) * batch.lane_paths() + round < batch.paths; ++lane) {
      if (const double cause = walker.result(fault, offset + lane); cause != 0) return cause;
    }
  }
  return 0;
}

}  // namespace lockstep
