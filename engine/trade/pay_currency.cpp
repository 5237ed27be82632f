// Where there is more than one reading, the trade must say which.
#include "engine/trade/pay_currency.hpp"

#include <set>

namespace lockstep {
namespace {

// Legs in several currencies are each paid in their own, so the choice changes only `local_price`.
u32 currency_of_legs(const std::vector<std::optional<u32>>& legs) {
  const bool are_alike = std::ranges::count(legs, legs.front()) == std::ssize(legs);
  return are_alike ? legs.front().value_or(0) : 0;
}

// A script that reads only FX rates might mean either their currency or the market's.
u32 only_currency(const Observed& observed, const std::vector<u32>& priced, const MarketData& market,
                  const Place& place) {
  std::set<u32> all(priced.begin(), priced.end());
  if (all.empty()) all.insert(0);
  for (const auto& [from, to] : observed.fx) all.insert(to);
  if (all.size() > 1) {
    place["currency"].fail("is required, since it could pay in {} or in {}{}", market.currency(*all.begin()).name,
                           market.currency(*all.rbegin()).name,
                           observed.fx.empty() ? "; it then needs conversion: quanto or composite too" : "");
  }
  return *all.begin();
}

// A script that reads a currency's FX rate makes its own conversions.
void check_conversion(const Trade& trade, u32 currency, const Observed& observed, const std::vector<u32>& priced,
                      const MarketData& market, const Place& place) {
  const auto is_unconverted = [&](u32 own) {
    return own != currency && std::ranges::none_of(observed.fx, [&](const auto& rate) {
             return rate.first != rate.second && (rate.first == own || rate.second == own);
           });
  };
  if (const auto foreign = std::ranges::find_if(priced, is_unconverted); foreign != priced.end() && !trade.conversion) {
    place.fail(
        "is required, since it pays in {0} on a price in {1}: quanto pays one {0} for each {1}, and composite converts "
        "the price at each day's FX rate",
        market.currency(currency).name, market.currency(*foreign).name);
  }
  const auto is_foreign = [&](std::optional<u32> leg) { return leg.value_or(currency) != currency; };
  if (trade.conversion == Conversion::quanto && std::ranges::any_of(observed.legs, is_foreign))
    place.fail("cannot be quanto, since each leg is paid in its own currency");
  if (trade.conversion == Conversion::composite && std::ranges::none_of(priced, is_foreign) &&
      std::ranges::any_of(observed.fx, is_foreign, &std::pair<u32, u32>::second))
    place.fail(
        "composite converts only assets' prices, and not what fx() gives; multiply by the FX rate in the script");
}

}  // namespace

u32 check_pay_currency(const Trade& trade, const Observed& observed, const std::vector<u32>& priced,
                       const MarketData& market, const Place& place) {
  std::optional<u32> currency;
  if (trade.currency) {
    currency = market.currencies->find(*trade.currency, place["currency"]);
  } else {
    currency = observed.legs.empty() ? only_currency(observed, priced, market, place) : currency_of_legs(observed.legs);
  }
  if (currency && !place.faults().covers(place["currency"].path()))
    check_conversion(trade, *currency, observed, priced, market, place["conversion"]);
  return currency.value_or(0);
}

}  // namespace lockstep
