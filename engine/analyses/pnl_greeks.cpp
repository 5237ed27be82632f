// The moves of spots, of vols at today's spot, and of zero rates at a trade's end.
#include "engine/analyses/pnl_greeks.hpp"

#include "engine/greeks/risk_spots.hpp"
#include "engine/market/model_parameters.hpp"
#include "engine/market/roll.hpp"

namespace lockstep {
namespace {

constexpr double shortest_life = 1 / Calendar::days_per_year;

// Of an asset whose inputs give it no expiries.
double mean_vol(const AssetData& asset, double time) {
  if (asset.is_rate()) return std::get<double>(asset.inputs->short_rate->model.vol);
  return sqrt(asset.diffusion->variance(time) / time);
}

Figure& term_of(Greek greek, Pnl::ByGreeks& terms) {
  if (greek == Greek::theta) return terms.theta;
  if (greek == Greek::delta) return terms.delta;
  if (greek == Greek::vega_by_expiry) return terms.vega;
  return greek == Greek::rho ? terms.rho : terms.gamma;
}

}  // namespace

void PnlByGreeks::add_spot_moves(const BookedTrade& trade, Moves& moves) const {
  const std::vector<RiskSpot> spots = risk_spots(trade, book_.market);
  const auto name = [&](const RiskSpot& spot) { return (*book_.market.names)[spot.asset]; };
  const auto move = [&](const RiskSpot& spot) { return later_.asset(spot.asset)->spot - spot.spot; };
  for (std::size_t a = 0; a < spots.size(); ++a) {
    moves[{Greek::delta, name(spots[a])}] = move(spots[a]);
    moves[{Greek::gamma, name(spots[a])}] = move(spots[a]) * move(spots[a]) / 2;
    for (std::size_t b = a + 1; b < spots.size() && is_in_pnl(Greek::cross_gamma, trade); ++b)
      moves[{Greek::cross_gamma, name(spots[a]) + ',' + name(spots[b])}] = move(spots[a]) * move(spots[b]);
  }
}

// Quotes that keep their tenors are compared at those, a rate's vols as they are written, and all others at their
// dates.
const PnlByGreeks::Smiles& PnlByGreeks::smiles_of(u32 asset) {
  if (const auto found = smiles_.find(asset); found != smiles_.end()) return found->second;
  const AssetData& today = book_.market.assets[asset];
  const AssetData& later = *later_.asset(asset);
  Smiles smiles = {{}, SmileTable(*later.inputs, later_.market.clock)};
  const bool is_rolled = !today.is_rate() && !keeps_tenors(*today.inputs);
  const MarketData& from = is_rolled ? rolled_ : book_.market;
  const SmileTable before(*from.assets[asset].inputs, from.clock);
  AssetInputs inputs = *today.inputs;
  const Time* last = nullptr;
  each_vol(inputs, [&](double, const Time* expiry) {
    if (expiry == nullptr || std::exchange(last, expiry) == expiry) return;
    const double own_time = book_.market.clock.years(*expiry);
    const bool keeps_date = is_rolled || (today.is_rate() && std::holds_alternative<Date>(expiry->value));
    const double time = max(own_time - (keeps_date ? later_.advance : 0), shortest_life);
    const double now = smiles.later.empty() ? mean_vol(later, time) : smiles.later.vol(time, today.spot);
    const bool is_passed = keeps_date && !is_future(own_time - later_.advance);
    smiles.by_expiry.emplace_back(
        today.name + ',' + to_string(*expiry),
        is_passed && !is_rolled ? 0 : now - before.vol(is_rolled ? time : own_time, today.spot));
  });
  return smiles_.emplace(asset, std::move(smiles)).first->second;
}

void PnlByGreeks::add_vol_moves(u32 asset, double end, Moves& moves) {
  const auto& [by_expiry, later] = smiles_of(asset);
  for (const auto& [input, move] : by_expiry) moves[{Greek::vega_by_expiry, input}] = move;
  if (!by_expiry.empty()) return;
  const AssetData& today = book_.market.assets[asset];
  const double now = later.empty() ? mean_vol(*later_.asset(asset), end) : later.vol(end, today.spot);
  moves[{Greek::vega_by_expiry, today.name}] = now - mean_vol(today, end);
}

Pnl::ByGreeks PnlByGreeks::of(const BookedTrade& trade, const Row& row) {
  if (row.greeks.empty()) return {};
  const double end = max(trade.payoff.settlement.times->front() - later_.advance, shortest_life);
  Moves moves = {{{Greek::theta, ""}, later_.advance}};
  add_spot_moves(trade, moves);
  for (const u32 asset : trade.market_assets()) add_vol_moves(asset, end, moves);
  for (const u32 currency : currencies_of(trade, book_.market)) {
    moves[{Greek::rho, book_.market.currency(currency).name}] =
        (later_.market.rate(currency).integral(end) - rolled_.rate(currency).integral(end)) / end;
  }
  Pnl::ByGreeks terms;
  for (const Sensitivity& greek : row.greeks) {
    const auto move = moves.find({greek.greek, greek.input});
    if (move == moves.end()) continue;
    Figure& term = term_of(greek.greek, terms);
    term.value += greek.value * move->second;
    term.std_error += greek.std_error * abs(move->second);
  }
  return terms;
}

}  // namespace lockstep
