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
                     [](const Instruction& instruction) { return instruction.op == Op::bridge_end; });
}

}  // namespace

Walker::Walker(const Batch& batch, const Stages& stages, std::unique_ptr<NormalSource> source)
    : batch_(batch),
      stages_(stages),
      source_(std::move(source)),
      lanes_(source_->lanes()),
      width_(lanes_ * batch.twins),
      buffered_steps_(2 * std::max(1U, 4 / batch.step_draws)),  // even, so that no Box-Muller pair is split
      keep_bridge_(std::any_of(batch.events.begin(), batch.events.end(), reads_bridge)),
      normals_(buffered_steps_ * batch.step_draws + 1, lanes_),
      mirrored_(batch.twins == 2 ? buffered_steps_ * batch.step_draws : 0, width_),
      shocks_(1, width_),
      assets_(batch.assets.size() * asset_rows, width_),
      states_(std::size_t{batch.lane_samples()} * batch.states, width_),
      sums_(3, lanes_),
      temporaries_(longest_code(batch), width_),
      results_(longest_code(batch)),
      independent_(batch.assets.size()),
      grown_(std::make_unique<bool[]>(batch.assets.size())),
      frame_{width_,          batch.assets.data(), reinterpret_cast<const AssetStart*>(batch.header.data()),
             assets_[0],      grown_.get(),        nullptr,
             temporaries_[0], results_.data()} {}

void Walker::seek(u64 first_lane) {
  source_->seek(first_lane);
  round_ = 0;
  steps_to_draw_ = u64{batch_.lane_samples()} * batch_.steps();
  steps_drawn_ = 0;
}

void Walker::next_normals() {
  if (steps_drawn_ == 0) {
    steps_drawn_ = static_cast<u32>(std::min<u64>(buffered_steps_, steps_to_draw_));
    steps_to_draw_ -= steps_drawn_;
    source_->fill(normals_[0], steps_drawn_ * batch_.step_draws);
    if (batch_.twins == 2) stages_.mirror(normals_[0], mirrored_[0], steps_drawn_ * batch_.step_draws, lanes_);
    step_normals_ = batch_.twins == 2 ? mirrored_[0] : normals_[0];
  } else {
    step_normals_ += std::size_t{batch_.step_draws} * width_;
  }
  --steps_drawn_;
}

void Walker::advance_assets(const double* row) {
  const double* own = step_normals_;
  for (u32 asset = 0; asset < batch_.asset_count(); ++asset) {
    const AssetShape shape = batch_.assets[asset];
    independent_[asset] = own;
    if (asset > 0) {
      stages_.correlate(&batch_.header[batch_.correlation_offset()], asset, independent_.data(), shocks_[0], width_);
    }
    stages_.advance(shape, row, batch_.tables.data(), assets_[std::size_t{asset} * asset_rows],
                    asset > 0 ? shocks_[0] : own, own, keep_bridge_, width_);
    grown_[asset] = false;
    own += std::size_t{shape.factors()} * width_;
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
    std::fill_n(assets_[asset * asset_rows + log_return_row], width_, 0.0);
    std::fill_n(assets_[asset * asset_rows + variance_row], width_, frame_.starts[asset].variance);
  }
  for (u32 state = 0; state < batch_.states; ++state) {
    std::fill_n(states_[round_ * batch_.states + state], width_, batch_.header[batch_.states_offset() + state]);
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
  const Chunking& chunking = batch_.chunking;
  const u32 lane_samples = chunking.lane_samples;
  for (u64 chunk = tile * tile_chunks; chunk < (tile + 1) * tile_chunks; chunk += lanes_ / chunk_lanes) {
    const u32 wanted = chunking.wanted(chunk, lanes_ * lane_samples);
    if (wanted == 0) return;
    const u32 rounds = std::min(lane_samples, wanted);
    seek(chunk * chunk_lanes);
    for (u32 round = 0; round < rounds; ++round) walk();
    Tally* tally = tallies + chunking.replicate(chunk);
    for (std::size_t trade = 0; trade < batch_.trades.size(); ++trade, tally += chunking.replicates) {
      const u32 value = batch_.settlement_of(trade).code->value;
      for (u32 round = 0; round < rounds; ++round) {
        settle(trade, round);
        const u32 valid = wanted == lanes_ * lane_samples ? lanes_ : (wanted - round + lane_samples - 1) / lane_samples;
        stages_.accumulate(results_[value], batch_.twins == 2, batch_.terms_of(trade)[Batch::anchor_term], valid,
                           sums_[0], lanes_);
      }
      stages_.tally(sums_[0], chunk, *tally, lanes_);
    }
  }
}

}  // namespace lockstep
