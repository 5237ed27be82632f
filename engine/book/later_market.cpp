// It may have other assets than the job's, but those that both have must be the same things.
#include "engine/book/later_market.hpp"

#include "engine/market/roll.hpp"

namespace lockstep {
namespace {

void check_same_currencies(const MarketData& today, const MarketData& later, const Place& place) {
  for (u32 i = 0; i < std::max(today.currencies->size(), later.currencies->size()); ++i) {
    if (today.currencies->size() != later.currencies->size() || today.currency(i).name != later.currency(i).name)
      return place.fail("must name the same currency and currencies as the job's market");
    if (today.currency(i).has_random_rate != later.currency(i).has_random_rate)
      place.fail("must have a rate_model with a vol for the same currencies as the job's market");
  }
}

}  // namespace

std::shared_ptr<const LaterMarket> check_later_market(const JobSpec& spec, const MarketData& today,
                                                      const Place& place) {
  const Time& advance = spec.pnl->advance;
  const double years = check_advance(advance, today.clock, place["advance"]);
  if (!place.faults().empty()) return nullptr;
  const std::optional<Date> day = today.clock.date(years);
  if (today.clock.has_dates() && !day)
    place["advance"].fail("must be whole days, like 1D, in a job with a valuation_date");
  if (!place.faults().empty()) return nullptr;

  const auto later = std::make_shared<LaterMarket>(LaterMarket{years, check_market(spec.pnl->market, day, place)});
  const MarketData& market = later->market;
  if (place.faults().empty()) check_same_currencies(today, market, place["market"]);
  if (!place.faults().empty()) return nullptr;
  for (u32 i = 0; const std::string& name : *today.names) {
    later->positions.push_back(market.find(name).value_or(LaterMarket::absent));
    const AssetData& own = today.assets[i];
    if (const AssetData* other = later->asset(i++);
        other != nullptr && (other->currency != own.currency || other->base != own.base))
      place["market"]["assets"][name].fail("must have the same currency or pair as in the job's market");
  }
  for (u32 currency = 0; currency < today.currencies->size(); ++currency)
    later->positions.push_back(market.short_rate(currency));
  return later;
}

}  // namespace lockstep
