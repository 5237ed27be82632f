// Many paths as arrays, from traces of a few at a time.
#include "engine/analyses/explain.hpp"
#include "engine/analyses/replayed_trade.hpp"
#include "engine/analyses/rows.hpp"
#include "engine/cpu/trace.hpp"

namespace lockstep {

Paths trace_paths(const Book& book, const std::optional<std::string>& id, u64 first, u64 count, Processors& processors,
                  const Control& control) {
  ReplayedTrade replayed(book, id);
  const BookedTrade& trade = replayed.booked();
  const Row row = start_row(trade);
  if (row.status == Status::error) throw JobError(row.faults);
  replayed.check_path(first);
  if (count > 0) replayed.check_path(first + std::min<u64>(count, limits::paths) - 1);
  Paths out;
  out.assets = replayed.asset_names();
  out.random_rates = replayed.random_rates();
  const auto check_size = [&](u64 each) {
    if (count * each * sizeof(double) <= limits::traced_bytes) return;
    throw JobError("count",
                   fmt::format("{} paths would take more than {} MiB; ask for at most {} at a time", count,
                               limits::traced_bytes / limits::mebibyte, limits::traced_bytes / sizeof(double) / each));
  };
  if (trade.payoff.status != Payoff::Status::simulated) {
    check_size(1);
    out.values.assign(count, row.price);
    return out;
  }
  Progress progress(control, static_cast<double>(count));
  replayed.plan(processors, progress);
  const Batch& batch = replayed.batch();
  const u64 steps = batch.steps();
  check_size(steps * (batch.step_draws + batch.asset_count() + 1) + 1);

  out.times = batch.times;
  out.step_draws = batch.step_draws;
  out.draws.resize(count * steps * batch.step_draws);
  out.prices.resize(count * steps * replayed.priced_assets());
  out.discounts.resize(count * steps * batch.layout.rates);
  out.levels.resize(trade.level.parts.empty() ? 0 : count * steps);
  out.values.resize(count);
  // Enough to fill a walker's lanes in each replicate, unless their trace would pass 128 MiB.
  const u64 path_bytes = steps * (batch.step_draws + batch.layout.total.state) * sizeof(double);
  const u64 piece =
      std::clamp<u64>(128 * limits::mebibyte / path_bytes, 1,
                      u64{tile_lanes} * batch.sample_paths * batch.lane_samples() * batch.chunking.replicates);
  for (u64 done = 0; done < count; done += piece) {
    const u64 size = std::min(piece, count - done);
    const Trace paths = trace(batch, {first + done, size}, replayed.request_for_steps(), processors.stages(), progress);
    for (u64 path = 0; path < size; ++path) {
      out.values[done + path] = replayed.value(paths, path);
      for (u32 step = 0; step < steps; ++step) {
        const u64 i = (done + path) * steps + step;
        for (u32 k = 0; k < batch.step_draws; ++k) out.draws[i * batch.step_draws + k] = paths.draws.at(step, k)[path];
        const std::optional<double> level =
            replayed.read_step(paths, path, step, out.prices.data() + i * replayed.priced_assets());
        if (level) out.levels[i] = *level;
        for (u32 rate = 0; rate < batch.layout.rates; ++rate)
          out.discounts[i * batch.layout.rates + rate] = replayed.discount(paths, path, step, rate);
      }
      progress.advance(1);
    }
  }
  return out;
}

}  // namespace lockstep
