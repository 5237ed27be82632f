// A local vol's prices at one expiry rest on that expiry's quotes alone, if it meets those.
#include "engine/trade/fit_quality.hpp"

#include <algorithm>

#include "engine/market/asset_fit.hpp"

namespace lockstep {
namespace {

constexpr double far_past_quotes = 1.25;  // times the last expiry

bool observes_between(const Payoff& payoff, double start, double end) {
  return std::ranges::any_of(payoff.events, [&](const Event& event) {
    const auto times = std::span(*event.times).subspan(event.first);
    const auto next = std::ranges::partition_point(times, [&](double time) { return !is_before(start, time); });
    return next != times.end() && (event.continuous || is_before(*next, end));
  });
}

}  // namespace

void judge_fit(const AssetData& asset, BookedTrade& trade, const Place& place) {
  const std::vector<QuotedSmile>& smiles = asset.inputs->sheet->smiles;
  const double end = trade.payoff.last_time();
  for (const std::span<const Misfit> misfits : {std::span(asset.fit->misfits), std::span(asset.particle_misfits)}) {
    const Misfit* worst = nullptr;
    for (const Misfit& misfit : misfits) {
      const double earlier = misfit.smile > 0 ? smiles[misfit.smile - 1].time : 0;
      const double later = misfit.smile + 1 < smiles.size() ? smiles[misfit.smile + 1].time : infinity();
      if (!is_before(earlier, end)) break;
      if (misfit.is_fatal && observes_between(trade.payoff, earlier, later))
        return place.fail("it depends on an expiry that cannot be fitted: {}", misfit.text);
      if (worst == nullptr || misfit.size > worst->size) worst = &misfit;
    }
    if (worst != nullptr) trade.warnings.push_back(worst->text);
  }
  if (end > far_past_quotes * smiles.back().time) {
    trade.warnings.push_back(
        fmt::format("it runs well past the last quotes of {}, at {}, so its vols there are extrapolated", asset.name,
                    shown_time(smiles.back().expiry)));
  }
}

}  // namespace lockstep
