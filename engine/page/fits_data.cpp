// Each fit's smiles beside its quotes, and its local vol and leverage.
#include "engine/analyses/calibration.hpp"
#include "engine/page/data.hpp"
#include "engine/write/calibration_json.hpp"

namespace lockstep {
namespace {

constexpr std::size_t charted_fits = 12;
constexpr std::size_t charted_expiries = 60;
constexpr std::size_t charted_prices = 121;
constexpr double charted_deviations = 3;

// Six digits are more than a chart can show.
double shortened(double x) { return is_finite(x) ? parse_number(fmt::format("{:.6g}", x)).value : x; }

Json quotes_data(std::span<const FittedQuote* const> quotes) {
  Json list = Json::array();
  for (const std::size_t i : thinned(quotes.size())) {
    const FittedQuote& quote = *quotes[i];
    list.push_back({shortened(quote.strike.value_or(0)), shortened(quote.model_vol),
                    shortened(quote.bid_vol.value_or(quote.market_vol)),
                    shortened(quote.ask_vol.value_or(quote.market_vol)), quote.is_stale});
  }
  return list;
}

// Rows of a price, in standard deviations from the forward; its local vol; and any leverage.
Json curves_data(const AssetData& asset, const Diffusion& diffusion, const FittedForward& at) {
  const auto deviations = [](std::size_t i) {
    return charted_deviations * (2.0 * static_cast<double>(i) / (charted_prices - 1) - 1);
  };
  std::vector<double> deflated(charted_prices);
  for (std::size_t i = 0; i < charted_prices; ++i)
    deflated[i] = asset.deflated(at.forward * exp(deviations(i) * sqrt(diffusion.variance(at.time))), at.time);
  const auto [local_vols, leverages] = diffusion.chart(at.time, deflated);
  Json list = Json::array();
  for (std::size_t i = 0; i < local_vols.size(); ++i) {
    list.push_back({shortened(deviations(i)), shortened(local_vols[i])});
    if (!leverages.empty()) list.back().push_back(shortened(leverages[i]));
  }
  return list;
}

Json fit_data(const AssetData& asset, const AssetCalibration& fit) {
  std::map<double, std::vector<const FittedQuote*>> by_time;
  std::map<std::string, std::size_t> dropped;
  for (const FittedQuote& quote : fit.quotes) {
    if (quote.dropped.empty()) by_time[quote.time].push_back(&quote);
    if (!quote.dropped.empty()) ++dropped[quote.dropped];
  }
  // No particles run again for expiries that the job's trades do not reach.
  const double horizon = max(asset.horizon, fit.forwards.front().time);
  OwnedDiffusion diffusion = asset.diffusion;
  diffusion->extend_tables(horizon);
  Json smiles = Json::array();
  for (const FittedForward& at : std::span(fit.forwards).first(std::min(fit.forwards.size(), charted_expiries))) {
    std::vector<const FittedQuote*>& quotes = by_time[at.time];
    std::ranges::stable_sort(quotes, {}, &FittedQuote::strike);
    smiles.push_back({{"expiry", shown_time(at.expiry)},
                      {"forward", at.forward},
                      {"count", quotes.size()},
                      {"quotes", quotes_data(quotes)},
                      {"curves", is_before(horizon, at.time) ? Json::array() : curves_data(asset, *diffusion, at)}});
  }
  return {{"asset", asset.name},
          {"model", model_json(fit.parameters)},
          {"fitted", fit.fitted},
          {"rms_error", fit.rms_error},
          {"max_error", fit.max_error},
          {"inside_spread", fit.inside_spread ? Json(*fit.inside_spread) : Json()},
          {"expiries", fit.forwards.size()},
          {"stale", std::ranges::count_if(fit.quotes, &FittedQuote::is_stale)},
          {"dropped", dropped},
          {"ignored_columns", fit.ignored_columns},
          {"warnings", fit.warnings},
          {"smiles", std::move(smiles)}};
}

Json rate_fits_data(const MarketData& market) {
  Json list = Json::array();
  for (const auto& [currency, vols] : fitted_rate_vols(market)) {
    Json rows = Json::array();
    for (const FittedRateVol& fitted : vols) rows.push_back({shown_time(fitted.expiry), fitted.vol});
    list.push_back({currency, std::move(rows)});
  }
  return list;
}

}  // namespace

Json fits_data(const MarketData& market, const JobSpec& spec, bool with_surfaces) {
  Json list = Json::array();
  std::size_t count = 0;
  for (u32 i = 0; const auto& [name, given] : spec.market.assets) {
    const AssetData& asset = market.assets[i++];
    if (!asset.fit && (!with_surfaces || asset.diffusion->surface() == nullptr)) continue;
    if (++count <= charted_fits) list.push_back(fit_data(asset, describe_fit(asset, given, market.clock)));
  }
  return {{"count", count}, {"list", std::move(list)}, {"rates", rate_fits_data(market)}};
}

}  // namespace lockstep
