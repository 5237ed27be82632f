// Each kind of trade, and the draws of its terms.
#include "tests/support/grid_trades.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace lockstep::test {
namespace {

std::vector<double> equal_steps(double expiry, int count) {
  std::vector<double> dates;
  for (int i = 1; i <= count; ++i) dates.push_back(expiry * i / count);
  return dates;
}

std::string option_terms(bool is_call, double strike, double expiry) {
  return fmt::format("option: {}, strike: {}, expiry: {}", is_call ? "call" : "put", strike, expiry);
}

double gain(bool is_call, double strike, double price) {
  return std::max(is_call ? price - strike : strike - price, 0.0);
}

GridTrade exercisable(bool is_call, double strike, std::vector<double> dates) {
  return {std::move(dates), [=](std::size_t, double price, std::span<double> values) {
            values[0] = std::max(values[0], gain(is_call, strike, price));
          }};
}

GridCase digital_case(const GridMarket& market, bool is_call, double strike, double expiry) {
  const auto decide = [=](std::size_t, double price, std::span<double> values) {
    values[0] = gain(is_call, strike, price) > 0 ? 10 : 0;
  };
  return {market, {{expiry}, decide}, "type: digital, cash: 10, " + option_terms(is_call, strike, expiry)};
}

// A call that a low price knocks out, or a put that a high one does. The script compares a running extreme.
GridCase knock_out_case(const GridMarket& market, bool is_call, double strike, double barrier, double expiry, int dates,
                        bool is_script) {
  const auto decide = [=](std::size_t date, double price, std::span<double> values) {
    if (static_cast<int>(date) + 1 == dates) values[0] = gain(is_call, strike, price);
    if (is_call ? price <= barrier : price >= barrier) values[0] = 0;
  };
  const std::string built_in =
      fmt::format("type: barrier, knock: out, {}: {}, monitoring: {{count: {}}}, {}", is_call ? "lower" : "upper",
                  barrier, dates, option_terms(is_call, strike, expiry));
  const std::string script = fmt::format(
      "type: script, expiry: {0}, state: {{far: {1}, alive: 1}}, events: [{{at: {{count: {2}}}, do: 'far = {3}(far, "
      "spot()); "
      "if far {4} {5} then alive = 0 end'}}, {{at: {0}, do: 'if alive then pay max({6} * (spot() - {7}), 0) end'}}]",
      expiry, is_call ? 1e6 : 0, dates, is_call ? "min" : "max", is_call ? "<=" : ">=", barrier, is_call ? 1 : -1,
      strike);
  return {market, {equal_steps(expiry, dates), decide}, is_script ? script : built_in};
}

}  // namespace

std::string GridCase::job() const {
  std::string dividends;
  for (const auto& [time, cash] : market.dividends) dividends += fmt::format("{}: {}, ", time, cash);
  const std::string model = market.intensity > 0
                                ? fmt::format("type: merton, jumps: {{intensity: {}, mean: {}, vol: {}}}",
                                              market.intensity, market.jump_mean, market.jump_vol)
                                : "type: black_scholes";
  return fmt::format(
      "market: {{rate: {}, assets: {{A: {{spot: {}, dividend_yield: {}, dividends: {{{}}}, model: {{{}, vol: "
      "{}}}}}}}}}\n"
      "simulation: {{steps_per_year: {}}}\ngreeks: all\ninstruments: [{{{}}}]\n",
      market.rate, market.spot, market.yield, dividends, model, market.vol, steps_per_year, instrument);
}

GridRisk GridCase::solve() const {
  const GridRisk held = solve_on_grid(market, trade);
  if (held.price >= intrinsic_today || intrinsic_today == 0) return held;
  return {intrinsic_today, held.delta > 0 ? 1.0 : -1.0, 0, 0, 0, 0};
}

GridCase american_case(const GridMarket& market, bool is_call, double strike, double expiry, int steps_per_year) {
  std::vector<double> dates = equal_steps(expiry, static_cast<int>(std::ceil(expiry * steps_per_year - 1e-6)));
  for (const auto& [time, cash] : market.dividends) {
    if (time <= expiry) dates.push_back(time - 1e-9);
  }
  std::ranges::sort(dates);
  return {market, exercisable(is_call, strike, dates), "type: american, " + option_terms(is_call, strike, expiry),
          steps_per_year, gain(is_call, strike, market.spot)};
}

GridCase bermudan_case(const GridMarket& market, bool is_call, double strike, double expiry, int dates) {
  return {market, exercisable(is_call, strike, equal_steps(expiry, dates)),
          fmt::format("type: bermudan, exercise: {{count: {}}}, {}", dates, option_terms(is_call, strike, expiry))};
}

GridCase range_accrual_case(const GridMarket& market, double level, double expiry, int dates) {
  const auto decide = [=](std::size_t, double price, std::span<double> values) {
    values[0] += price >= level ? 100.0 / dates : 0;
  };
  return {market,
          {equal_steps(expiry, dates), decide},
          fmt::format(
              "type: script, events: [{{at: {{count: {0}, end: {1}}}, do: 'if spot() >= {2} then pay 100 / {0} end'}}]",
              dates, expiry, level)};
}

// A state is the number of coupons that have been missed.
GridCase note_case(const GridMarket& market, const NoteTerms& terms) {
  const auto decide = [=](std::size_t date, double price, std::span<double> values) {
    const double level = price / 100;
    if (static_cast<int>(date) + 1 == terms.dates)
      std::ranges::fill(values, level <= terms.knock_in ? std::min(price, 100.0) : 100);
    const double after_a_coupon = values[0];
    for (std::size_t missed = 0; missed + 1 < values.size(); ++missed) {
      const bool earns = level >= terms.coupon_level;
      const double rest = level >= terms.call_level ? 100 : (earns ? after_a_coupon : values[missed + 1]);
      values[missed] = rest + (earns ? 100 * terms.coupon * static_cast<double>(missed + 1) : 0);
    }
  };
  return {market,
          {equal_steps(terms.expiry, terms.dates), decide, terms.dates + std::size_t{1}},
          fmt::format("type: autocallable, initial: 100, notional: 100, expiry: {}, observations: {{count: {}}}, "
                      "autocall_level: {}, "
                      "coupon_level: {}, knock_in: {{level: {}}}, coupon: {}, memory: true",
                      terms.expiry, terms.dates, terms.call_level, terms.coupon_level, terms.knock_in, terms.coupon)};
}

GridCase scripted_note_case(const GridMarket& market, double level, double expiry, int dates) {
  const auto decide = [=](std::size_t date, double price, std::span<double> values) {
    if (static_cast<int>(date) + 1 == dates) values[0] = std::min(price, 100.0);
    if (price >= level) values[0] = 108;
  };
  return {market,
          {equal_steps(expiry, dates), decide},
          fmt::format("type: script, expiry: {0}, state: {{alive: 1}}, events: [{{at: {{count: {1}}}, do: 'if alive "
                      "and spot() >= {2} then "
                      "pay 8 end'}}, {{at: {{count: {1}}}, do: 'if alive and spot() / {2} >= 1 then pay 100; alive = 0 "
                      "end'}}, {{at: {0}, do: "
                      "'pay alive * min(spot(), 100)'}}]",
                      expiry, dates, level)};
}

GridCase random_case(unsigned seed) {
  std::mt19937 random(seed);
  const auto number = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random() % 1000) / 1000;
  };
  const auto whole = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  const double expiry = whole(1, 16) / 8.0;
  GridMarket market;
  market.rate = whole(0, 3) == 0 ? number(0.002, 0.01) : number(0.01, 0.08);
  market.yield = whole(0, 1) == 0 ? 0 : number(0, 0.08);
  market.vol = number(0.12, 0.5);
  for (int i = whole(-1, 2); i > 0; --i) {
    const double time = expiry * (number(0.02, 0.98) + 1e-4);
    market.dividends[time] = number(0.5, 4);
  }
  if (whole(0, 3) == 0) {
    market.intensity = number(0.3, 2);
    market.jump_mean = number(-0.15, 0.05);
    market.jump_vol = number(0.05, 0.15);
  }
  const double deviation = market.vol * std::sqrt(expiry);
  const bool is_call = whole(0, 2) == 0;
  const double strike = 100 * std::exp(deviation * number(-1.2, 1.2));
  const double barrier = 100 * std::exp((is_call ? -1 : 1) * deviation * number(0.3, 1.2));
  const int dates = whole(2, 12);
  const double level = std::exp(deviation * number(-0.8, 0.3));
  const int coincidence = whole(0, 2);
  switch (seed % 10) {
    case 0:
      return whole(0, 1) == 0 ? digital_case(market, is_call, strike, expiry)
                              : bermudan_case(market, is_call, strike, expiry, 1);
    case 1:
    case 2: return bermudan_case(market, is_call, strike, expiry, dates);
    case 3:
    case 4: return american_case(market, is_call, strike, expiry, expiry < 0.3 ? 252 : 40);
    case 5: return range_accrual_case(market, strike, expiry, 6 * dates);
    case 6:
    case 7: return knock_out_case(market, is_call, strike, barrier, expiry, 4 * dates, seed % 10 == 7);
    case 8: return scripted_note_case(market, 100 * level, expiry, dates);
    default:
      return note_case(market, {expiry, 1 + dates / 3, level, coincidence == 0 ? 0.8 * level : level,
                                coincidence == 1 ? level : 0.7 * level});
  }
}

}  // namespace lockstep::test
