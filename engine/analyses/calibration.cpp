// A surface that is interpolated is described as if it had been fitted.
#include "engine/analyses/calibration.hpp"

#include <bit>

#include "engine/market/misfits.hpp"
#include "engine/market/model_parameters.hpp"
#include "engine/market/quote_rows.hpp"
#include "engine/market/short_rate.hpp"
#include "engine/market/surface.hpp"

namespace lockstep {
namespace {

bool is_described(const AssetData& asset) { return asset.fit || asset.diffusion->surface() != nullptr; }

std::shared_ptr<const QuoteSheet> sheet_of(const AssetData& asset, const Clock& clock) {
  if (asset.inputs->sheet) return asset.inputs->sheet;
  Faults checked_already;
  return std::make_shared<const QuoteSheet>(
      check_surface(*surface_of(asset.inputs->model), clock, {checked_already, ""}, asset).value());
}

std::vector<double> model_vols_of(const AssetData& asset, const VolQuotes& quotes) {
  if (asset.fit) return asset.fit->model_vols();
  std::vector<double> vols;
  for (std::size_t i = 0; i < quotes.smiles.size(); ++i) {
    const Smile& smile = asset.diffusion->surface()->spans[i].to;
    for (const VolQuote& quote : quotes.smiles[i].quotes)
      vols.push_back(sqrt(max(smile(quote.moneyness).variance, 0.0) / quotes.smiles[i].expiry));
  }
  return vols;
}

// As the job gives it.
FittedQuote quote_at(std::size_t row, const Asset& given, const QuoteSheet& sheet) {
  if (!given.quotes) {
    const Surface& surface = *surface_of(given.model);
    return {row, surface.expiries[row / sheet.surface_strikes], surface.strikes[row % sheet.surface_strikes]};
  }
  const Quote& quote = given.quotes->rows[row];
  return {row, quote.expiry, quote.atm ? std::nullopt : std::optional(strike_of(quote, given.spot)), quote.option};
}

void add_errors(AssetCalibration& found) {
  double count = 0;
  for (const FittedQuote& quote : found.quotes) {
    if (!quote.dropped.empty() || quote.is_stale) continue;
    const double error = abs(quote.model_vol - quote.market_vol);
    count += 1;
    found.rms_error += error * error;
    found.max_error = max(found.max_error, error);
  }
  found.rms_error = sqrt(found.rms_error / count);
}

void hash_fit(const AssetData& asset, const AssetCalibration& found, const AddBytes& add) {
  const auto add_number = [&](double number) { add(fmt::format(" {:016x}", std::bit_cast<u64>(number))); };
  add(fmt::format("\n{}:{}", asset.name.size(), asset.name));
  Model model = found.parameters;
  for (const FitNumber& number : fit_numbers(model)) {
    if (number.value != nullptr) add_number(*number.value);
  }
  for (const FittedForward& forward : found.forwards) {
    add_number(forward.forward);
    for (const double leverage : asset.diffusion->chart(forward.time, std::array{0.8, 1.0, 1.25}).leverages)
      add_number(leverage);
  }
  for (const FittedQuote& quote : found.quotes) {
    add_number(quote.market_vol);
    add_number(quote.model_vol);
  }
}

}  // namespace

std::map<std::string, std::vector<FittedRateVol>> fitted_rate_vols(const MarketData& market) {
  std::map<std::string, std::vector<FittedRateVol>> vols;
  for (u32 currency = 0; currency < market.currencies->size(); ++currency) {
    if (!market.currency(currency).has_random_rate) continue;
    const AssetData& rate = market.assets[market.short_rate(currency)];
    for (const SwaptionQuote& quote : rate.inputs->short_rate->model.swaptions) {
      const double time = market.clock.years(quote.expiry);
      vols[rate.name].push_back({quote.expiry, time, rate_model_of(rate).vol_before(time)});
    }
  }
  return vols;
}

AssetCalibration describe_fit(const AssetData& asset, const Asset& given, const Clock& clock) {
  const std::shared_ptr<const QuoteSheet> sheet = sheet_of(asset, clock);
  AssetInputs inputs = *asset.inputs;
  if (!inputs.sheet) inputs.take(*sheet);
  const VolQuotes quotes = vol_quotes_of(inputs, asset);
  const std::vector<double> model_vols = model_vols_of(asset, quotes);
  const LocalVolFit* const local_vol = asset.fit ? asset.fit->local_vol.fit.get() : nullptr;
  const std::vector<Arbitrage> arbitrage =
      find_arbitrage(*sheet, quotes, local_vol != nullptr ? local_vol->least_vols : std::span<const double>());

  AssetCalibration found = {.parameters = given.quotes ? inputs.model : given.model, .fitted = inputs.fitted_keys};
  double spreads = 0;
  double inside = 0;
  for (const auto& [expiry, time, points] : sheet->smiles) {
    found.forwards.push_back({expiry, time, asset.forward(time)});
    for (const QuotePoint& point : points) {
      const std::size_t index = found.quotes.size();
      FittedQuote& quote = found.quotes.emplace_back(quote_at(point.row, given, *sheet));
      quote.strike = point.strike;
      quote.pillar = point.pillar;
      quote.time = time;
      quote.market_vol = point.vol;
      quote.model_vol = model_vols[index];
      quote.is_stale = point.is_stale;
      quote.arbitrage = arbitrage[index].size;
      if (!point.spread) continue;
      quote.bid_vol = point.spread->first;
      quote.ask_vol = point.spread->second;
      if (point.is_in_the_money) continue;
      quote.is_inside_spread = point.miss(quote.model_vol) == 0;
      spreads += 1;
      inside += *quote.is_inside_spread ? 1 : 0;
    }
  }
  if (spreads > 0) found.inside_spread = inside / spreads;
  for (const auto [row, reason] : sheet->dropped)
    found.quotes.emplace_back(quote_at(row, given, *sheet)).dropped = reason;
  std::ranges::stable_sort(found.quotes, {}, &FittedQuote::row);
  add_errors(found);

  if (given.quotes) found.ignored_columns = given.quotes->ignored_columns;
  found.warnings = asset.unit_slips;
  std::ranges::copy(asset.warnings, std::back_inserter(found.warnings));
  std::vector<Misfit> misfits = asset.fit ? asset.fit->misfits : std::vector<Misfit>();
  std::ranges::copy(asset.particle_misfits, std::back_inserter(misfits));
  for (const Misfit& misfit : misfits)
    found.warnings.push_back(misfit.is_fatal ? misfit.text + "; trades that depend on that expiry fail" : misfit.text);
  return found;
}

MarketData calibrate_market(const Book& book, Fitting& fitting) {
  std::vector<u32> assets;
  for (u32 i = 0; i < book.market.names->size(); ++i) {
    if (book.market.assets[i].awaits_fit() || is_described(book.market.assets[i])) assets.push_back(i);
  }
  if (!can_be_calibrated(book.spec->market))
    throw JobError("market.assets",
                   "no asset has quotes or a surface, and no rate has swaptions, so there is nothing to calibrate");
  MarketData market = fitting.fitted(book.market, assets);
  for (const u32 index : assets) {
    AssetData& asset = market.assets[index];
    asset.horizon = sheet_of(asset, market.clock)->smiles.back().time;
    extend_tables(asset, asset.horizon);
  }
  return market;
}

Calibration describe_fits(const MarketData& market, const JobSpec& spec) {
  Calibration calibration;
  calibration.digest = sha256_of_pieces([&](const AddBytes& add) {
    for (u32 i = 0; const auto& [name, given] : spec.market.assets) {
      const AssetData& asset = market.assets[i++];
      if (is_described(asset))
        hash_fit(asset, calibration.assets[name] = describe_fit(asset, given, market.clock), add);
    }
    for (const auto& [name, vols] : calibration.rate_vols = fitted_rate_vols(market)) {
      add(fmt::format("\n{}:{}", name.size(), name));
      for (const FittedRateVol& fitted : vols) add(fmt::format(" {:016x}", std::bit_cast<u64>(fitted.vol)));
    }
  });
  return calibration;
}

}  // namespace lockstep
