// Positions each generator on a run of lanes.
#include "engine/cpu/normal_source.hpp"

#include <algorithm>
#include <bit>

#include "engine/cpu/rows.hpp"
#include "rng/mrg32k3a_jump.hpp"
#include "rng/sobol_directions.hpp"
#include "rng/twister_jump.hpp"

namespace lockstep {
namespace {

constexpr u32 pilot_lanes = 128;

// More lanes spread the cost of interpreting; fewer stay in the L1 cache. Segments leave fewer as they go.
u64 most_lanes(const Batch& batch) {
  if (batch.segments() > 1 && batch.sample_paths == 1) return 256;
  return batch.step_draws <= 2 && batch.sample_paths == 1 && batch.lane_samples() == 1 ? 256 : 128;
}

// Each lane is a stream.
class MrgSource final : public NormalSource {
 public:
  MrgSource(const Batch& batch, const Stages& stages, u32 lanes)
      : seed_(batch.seed),
        stages_(stages),
        walk_(stages.walk(batch.is_single)),
        lanes_(lanes),
        starts_(mrg_rows, lanes),
        states_(mrg_rows, lanes) {}

  u32 lanes() const override { return lanes_; }

  void seek(u64 first_lane) override {
    if (!first_lane_ || first_lane < *first_lane_) place_first_streams();
    if (const u64 distance = first_lane - *first_lane_; distance != 0) {
      if (distance != jump_distance_) jump_ = mrg_stream_jump(jump_distance_ = distance);
      stages_.jump_mrg(starts_[0], jump_, lanes_);
    }
    first_lane_ = first_lane;
    states_ = starts_;
    width_ = live_ = lanes_;
  }

  void fill(double* rows, u32 count) override { walk_.draw_mrg(states_[0], rows, count + count % 2, width_, live_); }

  void keep(const Narrowing& kept) override {
    keep_columns(states_[0], mrg_rows, kept.width, kept.columns);
    width_ = static_cast<u32>(kept.columns.size());
    live_ = kept.live;
  }

 private:
  void place_first_streams() {
    const MrgJump next_stream = mrg_stream_jump(1);
    Mrg32k3a<> generator = make_mrg32k3a(seed_);
    for (u32 lane = 0; lane < lanes_; ++lane, generator = generator.jumped(next_stream)) {
      for (u32 k = 0; k < 3; ++k) {
        starts_[k][lane] = generator.first[k].stored();
        starts_[k + 3][lane] = generator.second[k].stored();
      }
    }
    first_lane_ = 0;
  }

  u64 seed_;
  const Stages& stages_;
  const WalkStages& walk_;
  u32 lanes_, width_ = 0, live_ = 0;
  Rows starts_, states_;
  std::optional<u64> first_lane_;
  u64 jump_distance_ = 0;
  MrgJump jump_ = {};
};

// Likewise.
class PhiloxSource final : public NormalSource {
 public:
  PhiloxSource(const Batch& batch, u64 first_stream, const Stages& stages, u32 lanes)
      : seed_(batch.seed), first_stream_(first_stream), walk_(stages.walk(batch.is_single)), lanes_(lanes) {}

  u32 lanes() const override { return lanes_; }

  void seek(u64 first_lane) override {
    stream_ = first_stream_ + first_lane;
    row_ = 0;
    kept_ = {nullptr, lanes_};
  }

  void fill(double* rows, u32 count) override {
    walk_.draw_philox(seed_, stream_, row_, rows, count, kept_);
    row_ += count;
  }

  void keep(const Narrowing& kept) override { kept_ = {kept.lanes.data(), static_cast<u32>(kept.lanes.size())}; }

 private:
  u64 seed_, first_stream_;
  const WalkStages& walk_;
  u32 lanes_;
  u64 stream_ = 0, row_ = 0;
  KeptLanes kept_ = {};
};

// A tile's lanes come from one stream, and tiles take the family's streams in turn.
template <class Family>
class TwisterSource final : public NormalSource {
 public:
  TwisterSource(const Batch& batch, TwisterJump<Family> jump, TwisterDraw<Family> draw)
      : seed_(batch.seed), path_draws_(batch.path_draws()), jump_(jump), draw_(draw) {}

  u32 lanes() const override { return twister_tile; }

  void seek(u64 first_lane) override {
    const u64 tile = first_lane / twister_tile;
    const u64 target = tile / Family::sets * twister_tile * path_draws_;
    if (stream_ != tile % Family::sets || target < position_) {
      stream_ = static_cast<u32>(tile % Family::sets);
      const TwisterState<Family> start = make_twister<Family>(seed_, *stream_);
      twister_.load(start);
      family_ = start.family;
      position_ = 0;
    }
    if (target - position_ > longest_twister_walk<Family>) {
      jump_(twister_, characteristic_polynomial(family_).power_of_x(target - position_).data());
    } else {
      twister_.generate(target - position_, [](u64, u32) {});
    }
    position_ = target;
    kept_ = {};
  }

  void fill(double* rows, u32 count) override {
    draw_(twister_, rows, count);
    position_ += u64{count} * twister_tile;
    if (!kept_.empty()) keep_columns(rows, count, twister_tile, kept_);
  }

  // A twister cannot skip a lane's words, and Box-Muller's pairs lie across lanes.
  void keep(const Narrowing& kept) override { kept_ = kept.lanes; }

 private:
  u64 seed_, path_draws_;
  TwisterJump<Family> jump_;
  TwisterDraw<Family> draw_;
  Twister<SoloTeam, Family> twister_;
  Family family_ = {};
  std::optional<u32> stream_;
  u64 position_ = 0;
  std::span<const u32> kept_;
};

// Each lane is a point, and each of a step's draws has a bridge of its own.
class SobolSource final : public NormalSource {
 public:
  SobolSource(const Batch& batch, const Stages& stages, u32 lanes)
      : batch_(batch),
        stages_(stages),
        lanes_(lanes),
        slots_(std::size_t{batch.step_draws} * batch.bridge.slots, lanes),
        run_{.directions = sobol_directions(batch.dimensions()),
             .scrambles = nullptr,
             .seed = batch.seed,
             .replicate = 0,
             .first_index = 0,
             .step_draws = batch.step_draws,
             .lanes = {}} {}

  u32 lanes() const override { return lanes_; }

  void seek(u64 first_lane) override {
    run_.replicate = batch_.chunking.replicate(first_lane / chunk_lanes);
    run_.first_index = static_cast<u32>(batch_.chunking.first_lane(first_lane / chunk_lanes));
    run_.scrambles = &batch_.scrambles[std::size_t{run_.replicate} * batch_.dimensions()];
    run_.lanes = {nullptr, lanes_};
    slots_.set_lanes(lanes_);
    drawn_ = 0;
  }

  void keep(const Narrowing& kept) override {
    keep_columns(slots_[0], std::size_t{run_.step_draws} * batch_.bridge.slots, kept.width, kept.columns);
    slots_.set_lanes(kept.lanes.size());
    run_.lanes = {kept.lanes.data(), static_cast<u32>(kept.lanes.size())};
  }

  void fill(double* rows, u32 count) override {
    for (u32 row = 0; row < count; ++row, ++drawn_) {
      const BridgePlan& bridge = batch_.bridge;
      const u32 step = drawn_ / run_.step_draws, draw = drawn_ % run_.step_draws, lanes = run_.lanes.count;
      double* const slots = slots_[std::size_t{draw} * bridge.slots];
      if (step == 0) std::fill_n(slots, lanes, 0.0);
      for (u32 k = step == 0 ? 0 : step + bridge.lead(); k <= step + bridge.lead() && k < batch_.steps(); ++k)
        stages_.walk(batch_.is_single).split_sobol(run_, bridge.splits[k], draw, slots);
      std::copy_n(slots + std::size_t{bridge.splits[step].step_slot} * lanes, lanes, rows + std::size_t{row} * lanes);
    }
  }

 private:
  const Batch& batch_;
  const Stages& stages_;
  u32 lanes_;
  Rows slots_;
  SobolRun run_;
  u32 drawn_ = 0;
};

}  // namespace

std::unique_ptr<NormalSource> make_normal_source(const Batch& batch, const Stages& stages, u64 wanted_lanes) {
  const auto lanes = static_cast<u32>(std::clamp<u64>(std::bit_ceil(wanted_lanes), chunk_lanes, most_lanes(batch)));
  const WalkStages& walk = stages.walk(batch.is_single);
  switch (batch.generator) {
    case Generator::mt19937:
      return std::make_unique<TwisterSource<Mt19937>>(batch, stages.jump_mt19937, walk.draw_mt19937);
    case Generator::mt2203: return std::make_unique<TwisterSource<Mt2203>>(batch, stages.jump_mt2203, walk.draw_mt2203);
    case Generator::philox: return std::make_unique<PhiloxSource>(batch, batch.first_stream, stages, lanes);
    case Generator::sobol: return std::make_unique<SobolSource>(batch, stages, lanes);
    case Generator::mrg32k3a: break;
  }
  return std::make_unique<MrgSource>(batch, stages, lanes);
}

std::unique_ptr<NormalSource> make_narrow_source(const Batch& batch, const Stages& stages) {
  const u32 lanes = std::max(stages.doubles.width, 8U);
  if (batch.generator == Generator::philox)
    return std::make_unique<PhiloxSource>(batch, batch.first_stream, stages, lanes);
  return std::make_unique<MrgSource>(batch, stages, lanes);
}

std::unique_ptr<NormalSource> make_pilot_source(const Batch& batch, const Stages& stages) {
  return std::make_unique<PhiloxSource>(batch, first_pilot_stream, stages, pilot_lanes);
}

}  // namespace lockstep
