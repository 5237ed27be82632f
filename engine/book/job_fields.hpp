// The fields of a job's structs, by name. Checkpoints depend on these names, and those of format 1 on their order, so
// a new field goes at the end of its list. A struct that has a field more than its list does not compile.
#pragma once

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#include "engine/trade/sampling.hpp"
#include "models/model_keys.hpp"

namespace lockstep {

#define LOCKSTEP_FIELD(unused, type, field) visit(BOOST_PP_STRINGIZE(field), &type::field);

// each_field(value, visit) calls visit(name, pointer to member).
#define LOCKSTEP_FIELDS(Type, ...)                                                     \
  template <class Visit>                                                               \
  void each_field(const Type& whole, const Visit& visit) {                             \
    [[maybe_unused]] const auto& [__VA_ARGS__] = whole;                                \
    BOOST_PP_SEQ_FOR_EACH(LOCKSTEP_FIELD, Type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
  }

template <HasParameters Keys, class Visit>
void each_field(const Keys& /*whole*/, const Visit& visit) {
  each_parameter_of<Keys>([&](const auto& parameter) { visit(parameter.key, parameter.member); });
}

template <HasJumps Keys, class Visit>
void each_field(const Keys& /*whole*/, const Visit& visit) {
  visit("diffusion", &Keys::diffusion);
  visit("jumps", &Keys::jumps);
}

LOCKSTEP_FIELDS(Tenor, count, unit)
LOCKSTEP_FIELDS(Count, count, start, end)
LOCKSTEP_FIELDS(Every, period, start, end, roll, end_of_month)
LOCKSTEP_FIELDS(Continuous, start, end)
LOCKSTEP_FIELDS(Dated, time, value)

LOCKSTEP_FIELDS(Surface, expiries, strikes, vols)
LOCKSTEP_FIELDS(Quanto, rate, fx_vol, correlation)
LOCKSTEP_FIELDS(Quote, expiry, strike, moneyness, vol, option, price, bid, ask, weight, atm, rr25, bf25, rr10, bf10)
LOCKSTEP_FIELDS(Quotes, rows, forwards, delta, strangle, ignored_columns)
LOCKSTEP_FIELDS(Fit, parameters)
LOCKSTEP_FIELDS(CurrencyPair, base, quote)
LOCKSTEP_FIELDS(Asset, spot, dividend_yield, model, fixings, dividends, quanto, quotes, fit, currency, pair)
LOCKSTEP_FIELDS(CorrelationPair, first, second, value)
LOCKSTEP_FIELDS(CorrelationMatrix, assets, matrix)
LOCKSTEP_FIELDS(SwaptionQuote, expiry, tenor, vol, strike, every, day_count)
LOCKSTEP_FIELDS(HullWhite, reversion, vol, swaptions)
LOCKSTEP_FIELDS(Currency, rate, holidays, rate_model, rate_fixings)
LOCKSTEP_FIELDS(Market, rate, assets, holidays, correlation, repair_correlation, currency, currencies, rate_model,
                rate_fixings)
LOCKSTEP_FIELDS(European, option, strike, expiry, payment, start)
LOCKSTEP_FIELDS(Digital, option, strike, expiry, pays, cash, payment, start)
LOCKSTEP_FIELDS(Asian, option, strike, expiry, fixings, average, payment, start)
LOCKSTEP_FIELDS(Barrier, option, strike, expiry, knock, lower, upper, monitoring, touched, rebate, rebate_paid, payment,
                start, exercise)
LOCKSTEP_FIELDS(Lookback, option, strike, expiry, monitoring, extreme, payment, start)
LOCKSTEP_FIELDS(ForwardStart, option, start, expiry, moneyness, payment)
LOCKSTEP_FIELDS(Cliquet, start, resets, expiry, notional, local_floor, local_cap, global_floor, global_cap, payment)
LOCKSTEP_FIELDS(VarianceSwap, start, fixings, expiry, strike, notional, annualisation, payment, adjust_dividends)
LOCKSTEP_FIELDS(KnockIn, level, monitoring, touched)
LOCKSTEP_FIELDS(Autocallable, notional, expiry, observations, autocall_level, first_call, coupon, coupon_level, memory,
                knock_in, put_strike, payment_lag, payment, start, issuer_call)
LOCKSTEP_FIELDS(Script::Event, at, statements, payment, payment_lag, with)
LOCKSTEP_FIELDS(Script, state, events, expiry, payment, start, parameters)
LOCKSTEP_FIELDS(Bermudan, option, strike, expiry, exercise, payment, start)
LOCKSTEP_FIELDS(American, option, strike, expiry, payment, start)
LOCKSTEP_FIELDS(Touch, knock, lower, upper, monitoring, expiry, cash, paid, touched, payment, start)
LOCKSTEP_FIELDS(Forward, strike, expiry, payment, start)
LOCKSTEP_FIELDS(Leg, notional, rate, periods, currency, spread, day_count, exchange)
LOCKSTEP_FIELDS(Swap, legs, start)
LOCKSTEP_FIELDS(Cap, notional, strike, periods, day_count, start)
LOCKSTEP_FIELDS(Floor, notional, strike, periods, day_count, start)
LOCKSTEP_FIELDS(Swaption, legs, exercise, settlement, start)
LOCKSTEP_FIELDS(Solve, key, price)
LOCKSTEP_FIELDS(Basket, weights)
LOCKSTEP_FIELDS(BestOf, assets)
LOCKSTEP_FIELDS(WorstOf, assets)
LOCKSTEP_FIELDS(Trade, id, terms, underlying, quantity, simulation, initial, solve, currency, conversion,
                funding_spread, tags, netting_set)
LOCKSTEP_FIELDS(Axis, moves, points)
LOCKSTEP_FIELDS(Scenario, name, spot, vol, rate, grid, rates, advance, vol_scale, correlation, dividends,
                vols_by_expiry, sticky)
LOCKSTEP_FIELDS(VarRequest, confidence, rows)
LOCKSTEP_FIELDS(PnlRequest, market, advance)
LOCKSTEP_FIELDS(Credit, hazard, recovery)
LOCKSTEP_FIELDS(Collateral, threshold, own_threshold, margin_period)
LOCKSTEP_FIELDS(NettingSet, id, counterparty, collateral)
LOCKSTEP_FIELDS(ExposureRequest, times, netting_sets, quantiles, own, greeks, simulation, payments_on_date)
LOCKSTEP_FIELDS(JobSpec, valuation_date, market, simulation, instruments, greeks, scenarios, reporting_currency,
                scenario_greeks, var, pnl, exposure)
namespace detail {
LOCKSTEP_FIELDS(Sampling, samples, replicates, sample_paths, seed, steps_per_year, tolerance, generator,
                control_variate, training_paths, upper_bound, is_single, step_bias)
}

// Checkpoints know sample_paths as "twins".
template <class Visit>
void each_field(const Sampling& whole, const Visit& visit) {
  detail::each_field(whole, [&](const char* name, auto member) {
    visit(name == std::string_view("sample_paths") ? "twins" : name, member);
  });
}

#undef LOCKSTEP_FIELDS
#undef LOCKSTEP_FIELD

}  // namespace lockstep
