// Each sum is of a difference on the same paths, so few of those are needed.
#include "engine/exposure/refit_statistics.hpp"

namespace lockstep {
namespace {

constexpr u64 tiles_per_refit_tile = 16;
constexpr u64 fewest_refit_tiles = 4, most_refit_tiles = 128;

}  // namespace

RefitStatistics::RefitStatistics(const NetExposure& net, std::span<const std::vector<QuantileBand>> bands)
    : net_(net),
      mean_sums_(net.booked.margin ? refits * exposure_means : 0),
      point_sums_(mean_sums_ + (refits + 1) * static_cast<u32>(bands.front().size())) {
  for (std::size_t point = 0; point < net.point_count(); ++point) {
    for (u32 refit = 0; refit < refits && net.booked.margin; ++refit) {
      PathPoint now(net.set, net.time_of(point));
      const std::array<Expr, exposure_means> fitted = net.for_means(now);
      const std::array<Expr, exposure_means> refitted = net.for_means(now, refit);
      for (u32 mean = 0; mean < exposure_means; ++mean) now.output(refitted.at(mean) - fitted.at(mean));
      now.add_to(program_, PanelCall::Kind::bin, word_of_mean(point, 0, refit));
    }
    for (u32 band = 0; band < bands[point].size(); ++band) {
      PathPoint now(net.set, net.time_of(point));
      const Expr amount = net.uncovered(now, net.shown).amount;
      const Expr is_near = amount > 0 && within(amount, bands[point][band].lowest, bands[point][band].highest);
      for (u32 refit = 0; refit < refits; ++refit)
        now.output(is_near && net.uncovered(now, net.shown, refit).amount - amount);
      now.output(is_near);
      now.add_to(program_, PanelCall::Kind::bin, word_of_band(point, band, 0));
    }
  }
}

PanelTask RefitStatistics::task(std::span<const PanelProgram> programs) const {
  PanelTask task(
      net_.set.paths.batch(), net_.set.paths.rows(), programs, word_of_mean(net_.point_count(), 0, 0),
      PanelTask::Netting{
          .statistics = &program_, .accounts = net_.set.accounts_with_refits(), .counted = 0, .first_share = {}});
  task.most_tiles = std::clamp(task.tiles() / tiles_per_refit_tile, fewest_refit_tiles, most_refit_tiles);
  return task;
}

u32 RefitStatistics::word_of_mean(std::size_t point, u32 mean, u32 refit) const {
  return first_binned_word(static_cast<u32>(point) * point_sums_ + refit * exposure_means + mean);
}

u32 RefitStatistics::word_of_band(std::size_t point, u32 band, u32 refit) const {
  return first_binned_word(static_cast<u32>(point) * point_sums_ + mean_sums_ + band * (refits + 1) + refit);
}

}  // namespace lockstep
