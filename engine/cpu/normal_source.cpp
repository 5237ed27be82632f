// Positions each generator on a run of lanes.
#include "engine/cpu/normal_source.hpp"

#include <algorithm>
#include <bit>

#include "engine/cpu/rows.hpp"
#include "rng/mrg32k3a_jump.hpp"
#include "rng/twister_jump.hpp"

namespace lockstep {
namespace {

// Each lane is a stream.
class MrgSource final : public NormalSource {
 public:
  // More lanes spread the cost of interpreting; fewer stay in the L1 cache.
  static constexpr u64 most_lanes = 128;

  MrgSource(u64 seed, const Stages& stages, u32 lanes)
      : seed_(seed), stages_(stages), lanes_(lanes), starts_(mrg_rows, lanes), states_(mrg_rows, lanes) {}

  u32 lanes() const override { return lanes_; }

  void seek(u64 first_lane) override {
    if (!first_lane_ || first_lane < *first_lane_) place_first_streams();
    if (const u64 distance = first_lane - *first_lane_; distance != 0) {
      if (distance != jump_distance_) jump_ = mrg_stream_jump(jump_distance_ = distance);
      stages_.jump_mrg(starts_[0], jump_, lanes_);
    }
    first_lane_ = first_lane;
    states_ = starts_;
  }

  void fill(double* rows, u32 count) override { stages_.draw_mrg(states_[0], rows, count + count % 2, lanes_); }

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
  u32 lanes_;
  Rows starts_, states_;
  std::optional<u64> first_lane_;
  u64 jump_distance_ = 0;
  MrgJump jump_ = {};
};

// All lanes come from one stream, a tile at a time.
class TwisterSource final : public NormalSource {
 public:
  TwisterSource(const Batch& batch, const Stages& stages)
      : start_(make_mt19937(batch.seed)), path_draws_(batch.path_draws()), stages_(stages) {
    twister_.load(start_);
  }

  u32 lanes() const override { return twister_tile; }

  void seek(u64 first_lane) override {
    const u64 target = first_lane * path_draws_;
    if (target < position_) {
      twister_.load(start_);
      position_ = 0;
    }
    if (target - position_ > longest_walk) {
      stages_.jump_twister(twister_, jump_polynomial(target - position_).data());
    } else {
      twister_.generate(target - position_, [](u64, u32) {});
    }
    position_ = target;
  }

  void fill(double* rows, u32 count) override {
    stages_.draw_twister(twister_, rows, count);
    position_ += u64{count} * twister_tile;
  }

 private:
  static constexpr u64 longest_walk = u64{1} << 21;  // takes about as long as a jump

  TwisterState start_;
  u64 path_draws_;
  const Stages& stages_;
  Twister<SoloTeam> twister_;
  u64 position_ = 0;
};

}  // namespace

std::unique_ptr<NormalSource> make_normal_source(const Batch& batch, const Stages& stages, u64 wanted_lanes) {
  if (batch.generator == Generator::mt19937) return std::make_unique<TwisterSource>(batch, stages);
  const u64 lanes = std::clamp<u64>(std::bit_ceil(wanted_lanes), chunk_lanes, MrgSource::most_lanes);
  return std::make_unique<MrgSource>(batch.seed, stages, static_cast<u32>(lanes));
}

}  // namespace lockstep
