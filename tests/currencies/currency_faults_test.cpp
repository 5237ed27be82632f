// No correlation, conversion or currency is guessed.
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

struct Refusal {
  std::string market, assets, trade, cause;
};

TEST(CurrencyFaults, NameTheirCause) {
  const std::string flat = "model: {type: black_scholes, vol: 10%}";
  const std::string call = "type: european, option: call, strike: 100, expiry: 9, ";
  const std::string quanto = call + "underlying: SAP, currency: USD, conversion: quanto";
  const std::string random = "rate_model: {type: hull_white, reversion: 3%, vol: 1%}, ";
  const std::string swaptions =
      "rate_model: {type: hull_white, reversion: 3%, swaptions: [{expiry: 2, tenor: 5Y, vol: 1%}, ";
  const std::vector<Refusal> refusals = {
      {"", "", call + "underlying: SAP, currency: USD", "conversion: is required"},
      {"", "", call + "underlying: {basket: {SAP: 1, A: 1}}", "currency: is required"},
      {"", "", quanto, "no entry for SAP and X"},
      {"correlation: [[A, GBP, 0]], ", "", quanto, "as a short rate, \"GBP\" is neither market.currency"},
      {"correlation: 0.5, ", "", quanto, "one number covers no FX pair or rate"},
      {random, "", call + "underlying: A", "no entry for A and the short rate of USD"},
      {"", "", call + "underlying: {fx: [EUR, JPY]}", "no FX pair or cross joins EUR and JPY"},
      {"", "", "type: cap, currency: JPY, notional: 1, strike: 0, periods: [1]", "cannot be reported in USD"},
      {"", "", call + "underlying: A, currency: GBP", "neither market.currency nor under market.currencies"},
      {"", "Y: {pair: [USD, EUR], spot: 0.9, " + flat + "}, ", quanto, "closes a loop"},
      {"", "Y: {pair: [USD, JPY], spot: 150, dividend_yield: 1%, " + flat + "}, ", quanto,
       "is not for a currency pair"},
      {"", "EUR: {spot: 1, " + flat + "}, ", quanto, "has the name of a currency"},
      {"rate_model: {type: hull_white, reversion: 3%, vol: 0.8}, ", "", quanto, "this is a normal vol"},
      {swaptions + "{expiry: 2, tenor: 1Y, vol: 1%}]}, ", "", quanto, "another swaption expires then"},
      {swaptions + "{expiry: 3, tenor: 4Y, vol: 0.5%}]}, ", "", quanto, "is too low"},
      {"rate_model: {type: hull_white, reversion: -20%, vol: 2%}, ", "", "type: script, events: [{at: 30, do: pay 1}]",
       "too rare to draw"},
      {"rate_model: {type: hull_white, reversion: -50%, vol: 1%}, ", "",
       "type: swaption, exercise: 1, legs: [{notional: 1, rate: 5%, periods: [2, 30]}]", "grows with a bond"},
      {"", "",
       "type: swap, currency: USD, conversion: quanto, legs: [{currency: EUR, notional: 1, rate: 1%, periods: [1]}]",
       "cannot be quanto"},
      {"", "", R"(type: script, currency: USD, conversion: composite, events: [{at: 1, do: 'pay fx("USD", "EUR")'}])",
       "not what fx() gives"},
      {"", "", R"(type: script, currency: USD, events: [{at: 1, do: 'pay spot("SAP") * fx("USD", "USD")'}])",
       "conversion: is required"},
      {random + "repair_correlation: true, correlation: [[L, USD, 0.9], [A, USD, 0.9], [A, L, -0.9]], ",
       "L: {spot: 100, model: {type: local_vol, surface: {expiries: [1], strikes: [100], vols: [[20%]]}}}, ",
       call + "underlying: {worst_of: [A, L]}", "repair_correlation moves the entry for L"},
      {"",
       "E: {currency: EUR, spot: 100, fixings: {-1: 50}, " + flat + "}, " +
           "Y: {pair: [JPY, EUR], spot: 0.01, fixings: {-1: 0.01}, " + flat + "}, ",
       "type: touch, knock: in, lower: 6000, monitoring: [-1, 1], touched: false, expiry: 1, paid: at_expiry, "
       "underlying: {worst_of: [E, SAP]}, currency: JPY, conversion: composite",
       "touched"},
      {"", "", "type: script, events: [{at: 1, do: 'pay fx(\"USD\", \"EUR\")'}]", "could pay in USD or in EUR"},
      {"", "", "type: script, events: [{at: 1, do: 'pay discount(spot(\"A\"))'}]", "a time that is known today"},
      {"", "", "type: script, events: [{at: 1, do: pay discount(0.5)}]", "discounts to a time before its own"},
      {"", "", "type: script, events: [{at: [-1, 1], do: pay discount(2)}]", "discount has no past"},
      {"", "", "type: swaption, exercise: [3], legs: [{notional: 1, rate: 1%, periods: [2, 4]}]", "nothing to enter"},
      {"", "", "type: swap, legs: [{notional: 1, rate: sofr, periods: [1]}]", "a number, floating or overnight"},
  };
  for (const auto& [market, assets, trade, cause] : refusals) {
    EXPECT_THAT(
        faults_of(fmt::format(
            "market: {{{0}currency: USD, rate: 4%, currencies: {{EUR: {{rate: 2%}}, JPY: {{rate: 0}}}}, assets: {{{1}"
            "X: {{pair: [EUR, USD], spot: 1.1, {3}}}, SAP: {{currency: EUR, spot: 100, {3}}}, A: {{spot: 100, "
            "{3}}}}}}}\n"
            "instruments: [{{{2}}}]",
            market, assets, trade, flat)),
        HasSubstr(cause));
  }
}

}  // namespace
}  // namespace lockstep::test
