// A scenario's shift, and the faults that it causes.
#include "engine/analyses/scenario.hpp"

#include "engine/market/scenarios.hpp"
#include "numerics/float_environment.hpp"

namespace lockstep {
namespace {

void move_rates(const TermStructure& move, const Clock& clock, TermStructure& rates) {
  if (const auto* parallel = std::get_if<double>(&move)) return add_to(rates, *parallel);
  Faults checked_already;
  const Place nowhere(checked_already, "");
  for (const Dated& part : std::get<1>(move)) {
    for (Dated& pillar : std::get<1>(rates)) {
      if (abs(clock.years(pillar.time, nowhere) - clock.years(part.time, nowhere)) <= time_tolerance)
        pillar.value += part.value;
    }
  }
}

}  // namespace

Shift shift_of(const Scenario& scenario, const Book& book) {
  Shift shift = {Change::scenario};
  const MarketData& market = book.market;
  const double rate = scenario.rate.value_or(0);
  for (u32 currency = 0; currency < market.currencies->size() && rate != 0; ++currency)
    shift.rates[currency] = [=](TermStructure& rates) { add_to(rates, rate); };
  for (const auto& [name, move] : scenario.rates)
    shift.rates[market.currencies->find(name).value_or(0)] = std::bind_front(move_rates, move, market.clock);
  for (const BookedTrade& trade : book.trades) {
    for (const FxLeg leg : trade.reporting.legs)
      shift.reporting_spots[leg.pair] = move_on(scenario.spot, market.assets[leg.pair]);
    for (const u32 asset : trade.market_assets()) {
      const double spot = move_on(scenario.spot, market.assets[asset]);
      const double vol = move_on(scenario.vol, market.assets[asset]);
      if (spot == 0 && vol == 0) continue;
      shift.assets.try_emplace(asset, [=](AssetInputs& inputs) {
        inputs.spot += inputs.spot * spot;
        add_to_vols(inputs, vol);
      });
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
    const std::unique_ptr<Book> shifted = rebook(*book_, sound, shift_of(scenario, *book_));
    for (BookedTrade& trade : shifted->trades) {
      name_scenario(trade.faults, scenario);
      faults.insert(faults.end(), trade.faults.begin(), trade.faults.end());
    }
  }
  return faults;
}

}  // namespace lockstep
