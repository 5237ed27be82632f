// A scenario's shift, and the faults that it causes.
#include "engine/analyses/scenario.hpp"

#include "engine/market/scenarios.hpp"
#include "numerics/float_environment.hpp"

namespace lockstep {

Shift shift_of(const Scenario& scenario, const Book& book) {
  Shift shift = {Change::scenario};
  if (const double rate = scenario.rate.value_or(0); rate != 0)
    shift.rate = [=](TermStructure& rates) { add_to(rates, rate); };
  for (const BookedTrade& trade : book.trades) {
    for (const u32 asset : trade.payoff.assets) {
      const double spot = move_on(scenario.spot, book.market.assets[asset].name);
      const double vol = move_on(scenario.vol, book.market.assets[asset].name);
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
