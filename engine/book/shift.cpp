// Checks again only the assets that a shift touches.
#include "engine/book/shift.hpp"

#include "engine/book/trade_compiler.hpp"
#include "engine/market/roll.hpp"
#include "engine/trade/time_grid.hpp"

namespace lockstep {
namespace {

// Roughly. Only a surface takes long to make.
std::int64_t surface_bytes(const AssetData& asset) {
  const ImpliedSurface* surface = asset.diffusion->surface();
  if (surface == nullptr) return 0;
  std::int64_t knots = 0;
  for (const Span& span : surface->spans) knots += std::ssize(span.from.knots()) + std::ssize(span.to.knots());
  return 64 * knots;
}

AssetData outlined(AssetData asset, const AssetData& from, const Shift& shift) {
  if (shift.size == Change::perturbation) asset.diffusion->outline_on(*from.diffusion);
  return asset;
}

// The market's clock, currencies and correlations, with the rates shifted.
MarketData without_assets(const MarketData& from, const Shift& shift) {
  MarketData market = {.clock = from.clock,
                       .currencies = from.currencies,
                       .curves = from.curves,
                       .faults = {},
                       .names = from.names,
                       .assets = {},
                       .correlations = from.correlations,
                       .repair_correlation = from.repair_correlation,
                       .is_observed = shift.is_observed,
                       .calibrator = from.calibrator};
  Faults faults;
  for (const auto& [currency, move] : shift.rates) {
    RateCurve& rates = market.curves[currency];
    move(rates.quotes);
    rates.curve = check_rates(rates.quotes, market.clock, Place(faults, market.currency(currency).place)["rate"]);
  }
  if (shift.size == Change::scenario) market.faults = faults.list();
  if (shift.market) shift.market(market);
  return market;
}

bool passes_time(const Shift& shift) { return shift.advance.value_or(0) > 0; }

MarketData rolled(MarketData market, const MarketData& unshifted, const Shift& shift) {
  Faults faults;
  roll_market(market, *shift.advance, unshifted, faults);
  if (market.faults.empty()) market.faults = faults.list();
  return market;
}

std::size_t smile_count(const AssetInputs& inputs) { return inputs.sheet ? inputs.sheet->smiles.size() : 0; }

bool moves_rates_of(const AssetData& asset, const Shift& shift) {
  return shift.rates.contains(asset.currency) || (asset.base && shift.rates.contains(*asset.base));
}

// `market` has the shifted rates. If time passes, `before` is the same market until it does.
std::shared_ptr<const AssetData> moved_asset(const MarketData& market, const AssetData& from, u32 index,
                                             const Shift& shift, const MarketData* before = nullptr) {
  const auto make = [&] {
    AssetInputs inputs = *from.inputs;
    if (const auto move = shift.assets.find(index); move != shift.assets.end()) move->second(inputs);
    if (before != nullptr) roll_inputs(inputs, *before, market.clock);
    const bool has_like_quotes = !shift.has_new_quotes && smile_count(inputs) == smile_count(*from.inputs);
    Faults faults;
    const Recheck recheck = {.calibrator = from.awaits_fit() ? nullptr : market.calibrator,
                             .change = shift.size,
                             .before = has_like_quotes || shift.size != Change::scenario ? &from : nullptr,
                             .keeps_fit = shift.keeps_fits || shift.size == Change::perturbation};
    AssetData asset = check_asset(from.name, std::move(inputs), market, Place(faults, from.place), recheck);
    if (!shift.is_observed) asset.unshifted_spot = from.unshifted_spot;
    asset.at_origin = before != nullptr ? TimedValue{market.clock.origin(), from.unshifted_spot} : from.at_origin;
    if (shift.size == Change::scenario || asset.process.index != from.process.index ||
        (asset.is_rate() && !from.inputs->short_rate->model.swaptions.empty()))
      asset.faults = faults.list();
    return outlined(std::move(asset), from, shift);
  };
  return shift.kept ? shift.kept->find(index, make) : std::make_shared<const AssetData>(make());
}

MarketData shifted_market(const Book& book, std::span<const std::size_t> trades, const Shift& shift) {
  const MarketData& from = book.market;
  MarketData market = without_assets(from, shift);
  if (const auto& pair = shift.correlation) market.correlations.shift(pair->first, pair->second, pair->amount);
  std::optional<MarketData> before;
  if (passes_time(shift)) market = rolled(before.emplace(std::move(market)), from, shift);
  std::map<u32, double> horizons;
  const auto add_assets = [&](const std::vector<u32>& assets) {
    for (const u32 i : assets) {
      if (market.assets.contains(i)) continue;
      const AssetData& old = from.assets[i];
      const bool moves = before || moves_rates_of(old, shift) || shift.assets.contains(i);
      market.assets.add(i, moves ? AssetData(*moved_asset(market, old, i, shift, before ? &*before : nullptr))
                                 : outlined(old, old, shift));
    }
  };
  for (const std::size_t trade : trades) {
    note_horizons(book.trades[trade], horizons);
    add_assets(book.trades[trade].market_assets());
  }
  add_assets(shift.more_assets);
  for (const auto& [asset, horizon] : horizons)
    market.assets[asset].horizon = max(horizon - shift.advance.value_or(0), 0.0);
  return market;
}

// What a small move must not decide afresh. A payoff that expires today has no side to stay on.
void keep_choices(const BookedTrade& old, const Shift& shift, BookedTrade& trade) {
  const Payoff& payoff = old.payoff;
  if (payoff.is_at_a_level && (!payoff.events.empty() || old.kept.offer_taken))
    trade.kept.ties.level = payoff.level_distance / 2;
  if (payoff.is_at_a_kink && (shift.splits_ties || shift.size == Change::perturbation))
    trade.kept.ties.kink = payoff.level_distance / 2;
  trade.tails = old.tails;
  trade.kept.has_tails = true;
  trade.kept.offer_taken = old.kept.offer_taken;
  trade.kept.random_events = old.kept.random_events;
  trade.replica = old.replica;
}

// So that it keeps its draws. A later market may have other models, which then decide its steps.
void keep_steps(const BookedTrade& old, const MarketData& from, const Shift& shift, Book& book, BookedTrade& trade) {
  const auto has_new_model = [&](u32 asset) {
    const AssetData& now = book.market.assets[asset];
    return now.process.index != from.assets[asset].process.index ||
           now.jumps.has_value() != from.assets[asset].jumps.has_value();
  };
  if (shift.has_new_quotes && std::ranges::any_of(old.market_assets(), has_new_model)) return;
  const bool is_simulated = old.payoff.status == Payoff::Status::simulated;
  if (shift.advance) {
    if (is_simulated) trade.kept.steps = TimeGrid(old, from).after(book.market.clock.elapsed(), book.pool);
    return;
  }
  trade.kept.steps = old.kept.steps;
  trade.kept.grid_market = old.kept.grid_market != nullptr || !is_simulated ? old.kept.grid_market : &from;
}

}  // namespace

std::shared_ptr<const AssetData> ShiftedAssets::find(u32 asset, const std::function<AssetData()>& make) {
  if (const std::lock_guard lock(mutex_); kept_.contains(asset)) return kept_.at(asset);
  auto made = std::make_shared<const AssetData>(make());
  if (const std::int64_t bytes = surface_bytes(*made); bytes != 0 && (bytes_left_ -= bytes) >= 0) {
    const std::lock_guard lock(mutex_);
    kept_.emplace(asset, made);
  }
  return made;
}

std::shared_ptr<const AssetData> shifted_asset(const MarketData& from, u32 asset, const Shift& shift) {
  if (shift.rates.empty()) return moved_asset(from, from.assets[asset], asset, shift);
  return moved_asset(without_assets(from, shift), from.assets[asset], asset, shift);
}

std::unique_ptr<Book> rebook(const Book& from, std::span<const std::size_t> trades, const Shift& shift,
                             const std::function<void(std::size_t, BookedTrade&)>& adjust) {
  auto book = std::make_unique<Book>();
  book->spec = from.spec;
  book->explains_pnl = from.explains_pnl && shift.size != Change::scenario;
  const MarketData& market = book->market = shifted_market(from, trades, shift);
  TradeCompiler compiler(*book);
  book->trades.reserve(trades.size());
  for (const std::size_t index : trades) {
    const BookedTrade& old = from.trades[index];
    BookedTrade& trade = book->trades.emplace_back();
    trade.id = old.id;
    trade.quantity = old.quantity;
    trade.reporting = old.reporting;
    for (Reporting::Leg& leg : trade.reporting.legs) {
      if (const auto move = shift.reporting_spots.find(leg.pair); move != shift.reporting_spots.end())
        leg.spot += leg.spot * move->second;
    }
    trade.sampling = old.sampling;
    trade.location = old.location;
    trade.position = old.position;
    trade.rounding = old.rounding;
    trade.solved = old.solved;
    if (shift.size != Change::scenario) keep_choices(old, shift, trade);
    if (adjust) adjust(book->trades.size() - 1, trade);
    keep_steps(old, from.market, shift, *book, trade);
    std::vector<Fault> causes = market.faults;
    for (const u32 asset : old.market_assets())
      causes.insert(causes.end(), market.assets[asset].faults.begin(), market.assets[asset].faults.end());
    Faults faults;
    const Place place(faults, trade_place(old.position));
    if (causes.empty()) compiler.compile(from.spec->instruments[old.position], trade, place);
    if (!causes.empty()) place.fail("{}", message({causes.front()}));
    trade.take_faults(faults);
  }
  return book;
}

}  // namespace lockstep
