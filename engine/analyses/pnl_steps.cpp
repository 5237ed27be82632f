// Which of the later market's inputs each step takes.
#include "engine/analyses/pnl_steps.hpp"

#include "engine/market/roll.hpp"

namespace lockstep {
namespace {

// The later market need not repeat the job's fixings.
template <class Fixing, class TimeOf>
void add_earlier_fixings(std::vector<Fixing>& later, const std::vector<Fixing>& earlier, const TimeOf& time_of) {
  later.insert(later.end(), earlier.begin(), earlier.end());
  const auto day_of = [&](const Fixing& fixing) { return std::llround(time_of(fixing) / (1000 * time_tolerance)); };
  std::ranges::stable_sort(later, {}, day_of);
  later.erase(std::ranges::unique(later, {}, day_of).begin(), later.end());
}

// Nor its dividends, for which a variance swap may adjust.
void add_paid_dividends(std::vector<Dated>& later, const std::vector<Dated>& earlier, const Clock& clock) {
  const auto is_paid = [&](const Dated& cash) { return !is_future(clock.years(cash.time)); };
  if (std::ranges::none_of(later, is_paid)) std::ranges::copy_if(earlier, std::back_inserter(later), is_paid);
}

void take_inputs(PnlStep step, AssetInputs later, const Clock& clock, AssetInputs& inputs) {
  if (step >= (inputs.pair ? PnlStep::fx : PnlStep::spot)) {
    inputs.spot = later.spot;
    add_earlier_fixings(later.fixings, inputs.fixings, [&](const Dated& fixing) { return clock.years(fixing.time); });
    inputs.fixings = later.fixings;
  }
  if (step >= PnlStep::vol) {
    inputs.model = later.model;
    inputs.fit = later.fit;
    inputs.fitted_keys = later.fitted_keys;
    inputs.sheet = later.sheet;
    inputs.vols = later.vols;
    inputs.short_rate = later.short_rate;
  }
  if (step >= PnlStep::other) inputs = std::move(later);
}

void take_currencies(PnlStep step, const Book& book, MarketData& market) {
  const MarketData& later = book.later->market;
  const auto currencies = std::make_shared<Currencies>(*market.currencies);
  for (u32 i = 0; i < currencies->size(); ++i) {
    CurrencyData& currency = (*currencies)[i];
    std::vector<TimedValue> fixings = later.currency(i).fixings;
    add_earlier_fixings(fixings, currency.fixings, [](TimedValue fixing) { return fixing.time; });
    currency.fixings = std::move(fixings);
    if (step < PnlStep::other || !currency.clock.has_dates()) continue;
    Calendar calendar(*book.spec->valuation_date, {});
    calendar.add_holidays_of(*later.currency(i).clock.calendar());
    currency.clock = Clock(std::move(calendar)).advanced(book.later->advance);
  }
  market.currencies = currencies;
  if (step < PnlStep::other) return;
  market.correlations = later.correlations;
  market.correlations.renumber(book.later->positions);
  market.repair_correlation = later.repair_correlation;
}

}  // namespace

Shift shift_after(PnlStep step, const Book& book, const MarketData& rolled) {
  const LaterMarket& later = *book.later;
  Shift shift = {.size = Change::scenario, .is_observed = true, .has_new_quotes = step >= PnlStep::vol};
  for (u32 i = 0; i < later.positions.size() && step > PnlStep::time; ++i) {
    if (!rolled.assets.contains(i) || later.asset(i) == nullptr) continue;
    shift.assets[i] = [&, step, i](AssetInputs& inputs) {
      AssetInputs given = *later.asset(i)->inputs;
      retime(given, later.market.clock, rolled.clock);
      add_paid_dividends(given.dividends, book.market.assets[i].inputs->dividends, rolled.clock);
      take_inputs(step, std::move(given), rolled.clock, inputs);
    };
  }
  for (u32 i = 0; i < book.market.names->size() && step >= PnlStep::fx; ++i) {
    const AssetData& asset = book.market.assets[i];
    if (asset.base && later.asset(i) != nullptr) shift.reporting_spots[i] = later.asset(i)->spot / asset.spot - 1;
  }
  if (step < PnlStep::rate) return shift;
  for (u32 i = 0; i < rolled.currencies->size(); ++i) {
    shift.rates[i] = [&, i](TermStructure& rates) {
      retime(rates = later.market.curves[i].quotes, later.market.clock, rolled.clock);
    };
  }
  shift.market = std::bind_front(take_currencies, step, std::cref(book));
  return shift;
}

}  // namespace lockstep
