// Each reading is an event, and rows are taken in the order in which those run.
#include "engine/exposure/recorded_paths.hpp"

#include "engine/plan/regression.hpp"
#include "engine/program/builder.hpp"

namespace lockstep {

RecordedPaths::RecordedPaths(const JointPaths& joint, const MarketData& market, Pool& pool) {
  if (!joint.are_random()) return;
  PathSpec paths = paths_of(joint.trade, market);
  steps_ = paths.times;
  const Level no_level;
  PayoffBuilder builder(pool, paths.assets, no_level);
  const Variable nothing = builder.variable(0);
  for (const auto& entry : joint.readings) {
    const Reading& reading = entry.first;
    const bool is_draw = reading.kind == Reading::Kind::draw;
    RecordedSeries& series = series_[reading] = {joint.steps_of(entry.second, steps_), {}};
    series.inputs =
        is_draw ? std::vector{std::pair(Op::draw, 0U)} : inputs_of(reading.kind, market.assets[reading.assets[0]]);
    if (!is_draw) by_asset_[{reading.assets[0], reading.kind}] = &series;
    builder.on(series.times, [&](Moment& now) {
      for (const auto& [op, state] : series.inputs)
        now.output(is_draw ? now.draw() : now.input(op, {position_among(paths.assets, reading.assets[0]), state}));
    });
  }
  builder.settle(steps_.back(), [&](Moment& end) { end.add_present_value(end[nothing]); });
  recorder_ = std::move(builder).finish();
  number_rows();

  paths.draws.lane_samples = 1;
  priced_.emplace(paths, market, PlannedPayoff{&recorder_});
  const DrawSpec training = {.first_stream = first_exposure_training_stream,
                             .samples = divide_up(joint.trade.sampling.training_paths, 2 * tile_lanes) * tile_lanes,
                             .sample_paths = 2,
                             .lane_samples = 1};
  training_.emplace(with_draws(std::move(paths), training), market, PlannedPayoff{&recorder_});
}

void RecordedPaths::number_rows() {
  for (const double step : steps_) {
    for (auto& [reading, series] : series_) {
      const std::size_t next = series.first_rows.size();
      if (next == series.times.size() || is_before(step, series.times[next])) continue;
      series.first_rows.push_back(rows_);
      rows_ += static_cast<u32>(series.inputs.size());
    }
  }
}

u32 RecordedPaths::row_in(const RecordedSeries& series, double time) {
  const auto found = std::ranges::partition_point(series.times, [&](double own) { return is_before(own, time); });
  if (found == series.times.end() || is_before(time, *found)) throw std::logic_error("a time is not recorded");
  return series.first_rows[found - series.times.begin()];
}

u32 RecordedPaths::row_of(Op op, u32 asset, u32 model_state, double time) const {
  const RecordedSeries& series = *by_asset_.at({asset, Reading::kind_of(op)});
  const auto input = std::ranges::find(series.inputs, std::pair(op, model_state));
  return row_in(series, time) + static_cast<u32>(input - series.inputs.begin());
}

}  // namespace lockstep
