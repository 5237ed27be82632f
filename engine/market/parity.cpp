// Each strike gives a forward. Stale quotes would wreck their mean, so it is their weighted median.
#include "engine/market/parity.hpp"

#include <algorithm>
#include <map>

namespace lockstep {
namespace {

// Far from the money, one of a pair is deep in it and seldom updated. So a pair counts as if its spread were wider by
// this share of the difference of its prices.
constexpr double distance_penalty = 0.02;

constexpr double largest_log_move = 2;  // of a forward from the one before, beyond the rate

// Over a shorter time, a spot that is slightly stale implies a huge yield. That goes on as if spread over this long.
constexpr double shortest_trusted = 0.25;

struct WeightedForward {
  double forward, weight;
};

std::optional<double> forward_of(const Quotes& quotes, const ExpiryRows& expiry, const AssetData& asset) {
  std::map<double, std::array<std::optional<Pair<double>>, 2>> strikes;  // the call's bid and ask, and the put's
  for (const std::size_t row : expiry.rows) {
    const Quote& quote = quotes.rows[row];
    if (quote.option && !quote.vol && flaw_in_price(quote) == nullptr)
      strikes[strike_of(quote, asset.spot)].at(quote.option == Option::call ? 0 : 1) = bid_and_ask(quote);
  }
  std::vector<WeightedForward> forwards;
  double total = 0;
  for (const auto& [strike, pair] : strikes) {
    const auto& [call, put] = pair;
    if (!call || !put) continue;
    const double difference = (call->first + call->second - put->first - put->second) / 2;
    const double spread = call->second - call->first + put->second - put->first;
    const double width = spread + distance_penalty * abs(difference) + 1e-5 * asset.spot;
    forwards.push_back({strike + difference / asset.rate.discount(expiry.time), 1 / (width * width)});
    total += forwards.back().weight;
  }
  std::ranges::stable_sort(forwards, {}, &WeightedForward::forward);
  double below = 0;
  for (const auto [forward, weight] : forwards) {
    if ((below += weight) >= total / 2) return forward;
  }
  return std::nullopt;
}

// The constant yield that takes one forward to the next.
double yield_between(TimedValue from, TimedValue to, const AssetData& asset) {
  double yield = 0;
  for (int i = 0; i < 50; ++i) {
    const auto grown = [&](TimedValue amount) {
      return amount.value * exp(asset.rate.integral(amount.time, to.time) - yield * (to.time - amount.time));
    };
    double needed = to.value;
    for (const TimedValue dividend : asset.dividends) {
      if (is_before(from.time, dividend.time) && !is_before(to.time, dividend.time)) needed += grown(dividend);
    }
    const double excess = log(grown(from) / needed);
    yield += excess / (to.time - from.time);
    if (abs(excess) < 1e-15) break;
  }
  return yield;
}

}  // namespace

std::vector<Dated> imply_yields(const Quotes& quotes, std::span<const ExpiryRows> expiries, const AssetData& asset,
                                const Place& place) {
  std::vector<Dated> yields;
  TimedValue last = {0, asset.spot};
  double integral = 0;
  for (const ExpiryRows& expiry : expiries) {
    const std::optional<double> forward = forward_of(quotes, expiry, asset);
    if (!forward) continue;
    const TimedValue next = {expiry.time, *forward};
    const double step = yield_between(last, next, asset) * (next.time - last.time);
    if (!(abs(step) < largest_log_move)) {
      place.fail("the calls and puts of {} imply a forward of {}, on a spot of {}; check the prices' units",
                 shown_time(expiry.expiry), *forward, asset.spot);
    }
    yields.push_back({expiry.expiry, (integral += step) / expiry.time});
    last = next;
  }
  if (yields.empty()) place.fail("parity needs the prices of a call and a put with the same strike and expiry");
  return yields;
}

Curve implied_yield_curve(const std::vector<Dated>& yields, const Clock& clock, const Place& place) {
  std::vector<Curve::Pillar> pillars;
  for (const auto [time, yield] : check_dated(yields, &Place::finite, clock, place)) pillars.push_back({time, yield});
  if (!pillars.empty()) {
    const auto [time, yield] = pillars.back();
    const double later = yield * time / shortest_trusted;
    if (time < shortest_trusted)
      pillars.push_back({limits::years, (yield * time + later * (limits::years - time)) / limits::years});
  }
  return Curve(std::move(pillars));
}

}  // namespace lockstep
