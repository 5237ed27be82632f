// A scenario's shift, and the faults that it causes.
#include "engine/analyses/scenario.hpp"

#include "engine/market/scenarios.hpp"
#include "engine/market/smile_table.hpp"
#include "numerics/float_environment.hpp"

namespace lockstep {
namespace {

void move_rates(const TermStructure& move, const Clock& clock, TermStructure& rates) {
  if (const auto* parallel = std::get_if<double>(&move)) return add_to(rates, *parallel);
  for (const Dated& part : std::get<1>(move)) {
    for (Dated& pillar : std::get<1>(rates)) {
      if (abs(clock.years(pillar.time) - clock.years(part.time)) <= time_tolerance) pillar.value += part.value;
    }
  }
}

// What a scenario does to one asset.
struct AssetMove {
  AssetMove(const Scenario& scenario, const AssetData& asset, const Clock& own_clock)
      : spot(move_on(scenario.spot, asset)),
        vol(move_on(scenario.vol, asset)),
        vol_scale(move_on(scenario.vol_scale, asset)),
        dividends(move_on(scenario.dividends, asset)),
        by_expiry(moves_by_expiry(scenario, asset)),
        moves_strikes(scenario.sticky == Sticky::moneyness),
        clock(own_clock) {}

  bool is_void() const { return spot == 0 && vol == 0 && vol_scale == 0 && dividends == 0 && by_expiry == nullptr; }

  void operator()(AssetInputs& inputs) const {
    inputs.spot += inputs.spot * spot;
    if (moves_strikes && spot != 0) scale_strikes(inputs, 1 + spot);
    if (dividends != 0) scale_dividends(inputs);
    if (vol_scale != 0) each_vol(inputs, [&](double& own, const Time*) { own *= vol_scale; });
    if (by_expiry != nullptr) return move_expiries(inputs);
    add_to_vols(inputs, [&](const Time*) { return vol; });
  }

  void scale_dividends(AssetInputs& inputs) const {
    each_quote(inputs.dividend_yield, "", [&](const std::string&, double& yield) { yield += yield * dividends; });
    for (Dated& yield : inputs.implied_yields) yield.value += yield.value * dividends;
    for (auto& [time, cash] : inputs.dividends) cash += is_future(clock.years(time)) ? cash * dividends : 0;
  }

  // If they all are the asset's own expiries, only those move. Otherwise they are points of a curve.
  void move_expiries(AssetInputs& inputs) const {
    if (has_vol_curve(inputs)) give_vol_pillars(inputs, *by_expiry);
    Faults checked_already(0);
    const std::vector<TimedValue> moves = check_dated(*by_expiry, &Place::finite, clock, {checked_already, ""});
    std::map<const Time*, double> expiries;
    each_vol(inputs, [&](double, const Time* expiry) {
      if (!expiries.contains(expiry)) expiries[expiry] = clock.years(*expiry);
    });
    const auto is_named = [&](const auto& expiry) { return value_on(moves, expiry.second).has_value(); };
    const bool are_own = std::ranges::count_if(expiries, is_named) == std::ssize(moves);
    add_to_vols(inputs, [&](const Time* expiry) {
      const double time = expiries.at(expiry);
      return vol + (are_own ? value_on(moves, time).value_or(0) : interpolated(moves, time));
    });
  }

  double spot, vol, vol_scale, dividends;
  const std::vector<Dated>* by_expiry;
  bool moves_strikes;
  const Clock& clock;
};

void move_correlations(const CorrelationMove& move, MarketData& market) {
  if (const auto* all = std::get_if<double>(&move)) return market.correlations.stress_all(*all);
  Faults checked_already(0);
  const auto position = [&](const std::string& name) {
    return *market.find_asset_or_rate(name, {checked_already, ""});
  };
  for (const auto& [first, second, amount] : std::get<1>(move))
    market.correlations.stress(position(first), position(second), amount);
}

}  // namespace

Shift shift_of(const Scenario& scenario, const Book& book, std::span<const std::size_t> trades) {
  Shift shift = {Change::scenario};
  const MarketData& market = book.market;
  const double rate = scenario.rate.value_or(0);
  for (u32 currency = 0; currency < market.currencies->size() && rate != 0; ++currency)
    shift.rates[currency] = [=](TermStructure& rates) { add_to(rates, rate); };
  for (const auto& [name, move] : scenario.rates)
    shift.rates[market.currencies->find(name).value_or(0)] = std::bind_front(move_rates, move, market.clock);
  if (scenario.correlation) shift.market = std::bind_front(move_correlations, std::cref(*scenario.correlation));
  if (const double years = scenario.advance ? market.clock.years(*scenario.advance) : 0; years > 0)
    shift.advance = years;
  for (const std::size_t position : trades) {
    const BookedTrade& trade = book.trades[position];
    for (const FxLeg leg : trade.reporting.legs)
      shift.reporting_spots[leg.pair] = move_on(scenario.spot, market.assets[leg.pair]);
    for (const u32 asset : trade.market_assets()) {
      if (shift.assets.contains(asset)) continue;
      if (const AssetMove move(scenario, market.assets[asset], market.clock); !move.is_void())
        shift.assets[asset] = move;
    }
  }
  return shift;
}

void name_scenario(std::vector<Fault>& faults, const Scenario& scenario) {
  for (Fault& fault : faults) fault.cause = fmt::format("in scenario {}, {}", in_quotes(scenario.name), fault.cause);
}

std::vector<Fault> Job::scenario_faults() const {
  const DefaultFloatEnvironment environment;
  std::vector<std::size_t> sound;
  for (const BookedTrade& trade : book_->trades) {
    if (trade.faults.empty()) sound.push_back(trade.position);
  }
  std::vector<Fault> faults;
  for (const Scenario& scenario : book_->scenarios) {
    const std::unique_ptr<Book> shifted = rebook(*book_, sound, shift_of(scenario, *book_, sound));
    for (BookedTrade& trade : shifted->trades) {
      name_scenario(trade.faults, scenario);
      faults.insert(faults.end(), trade.faults.begin(), trade.faults.end());
    }
  }
  return faults;
}

}  // namespace lockstep
