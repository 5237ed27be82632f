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

}  // namespace

u32 check_pay_currency(const Trade& trade, const Observed& observed, const std::vector<u32>& priced,
                       const MarketData& market, const Place& place) {
  if (!trade.currency)
    return observed.legs.empty() ? only_currency(observed, priced, market, place) : currency_of_legs(observed.legs);
  const std::optional<u32> currency = market.currencies->find(*trade.currency, place["currency"]);
  const auto foreign = std::ranges::find_if(priced, [&](u32 own) { return own != currency; });
  // A script that reads FX rates makes its own conversions.
  if (currency && foreign != priced.end() && !trade.conversion && observed.fx.empty()) {
    place["conversion"].fail(
        "is required, since it pays in {0} on a price in {1}: quanto pays one {0} for each {1}, and composite converts "
        "the price at each day's FX rate",
        *trade.currency, market.currency(*foreign).name);
  }
  return currency.value_or(0);
}

}  // namespace lockstep
