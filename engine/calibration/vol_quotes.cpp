// Between vols and time values.
#include "engine/calibration/vol_quotes.hpp"

#include <algorithm>

#include "models/common/black.hpp"

namespace lockstep {

double SmileQuotes::vol_at(double moneyness) const {
  const auto counts = [](const VolQuote& quote) { return quote.weight > 0; };
  const auto next = std::ranges::lower_bound(quotes, moneyness, {}, &VolQuote::moneyness);
  const auto right = std::find_if(next, quotes.end(), counts);
  const auto left = std::find_if(std::reverse_iterator(next), quotes.rend(), counts);
  if (left == quotes.rend()) return right != quotes.end() ? right->vol : (next != quotes.end() ? next : next - 1)->vol;
  if (right == quotes.end()) return left->vol;
  return left->vol + (right->vol - left->vol) * (moneyness - left->moneyness) / (right->moneyness - left->moneyness);
}

std::size_t VolQuotes::size() const {
  std::size_t count = 0;
  for (const SmileQuotes& smile : smiles) count += smile.quotes.size();
  return count;
}

double time_value(double moneyness, double variance) {
  return black(1, exp(moneyness), variance, out_of_the_money(moneyness));
}

ImpliedVol implied_vol(const VolQuote& quote, double expiry, double value) {
  constexpr double soft_floor = least_time_value / 100;
  const double strike = exp(quote.moneyness);
  const double size = sqrt(value * value + 4 * soft_floor * soft_floor);
  const double floored = value > 0 ? (value + size) / 2 : 2 * soft_floor * soft_floor / (size - value);
  const double price = min(floored, 0.9999 * min(strike, 1.0));
  const double sign = out_of_the_money(quote.moneyness);
  const double guess = quote.vol * quote.vol * expiry;
  double variance = guess;
  if (!refine_implied_variance(1, strike, price, sign, variance))
    variance = implied_variance(1, strike, price, sign, guess);
  const double vol = sqrt(variance / expiry);
  return {vol, price / size / (black_by_variance(1, -quote.moneyness, variance) * 2 * vol * expiry)};
}

}  // namespace lockstep
