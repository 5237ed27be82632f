// Swaps the realised variance of the level's log returns for the square of a strike.
#include "engine/instruments/past.hpp"

namespace lockstep {

void read_keys(Fields& fields, VarianceSwap& terms) {
  fields.optional("start", terms.start);
  fields.required("fixings", terms.fixings);
  fields.required("expiry", terms.expiry);
  fields.required("strike", terms.strike);
  fields.required("notional", terms.notional);
  fields.optional("annualisation", terms.annualisation);
  fields.optional("payment", terms.payment);
  fields.optional("adjust_dividends", terms.adjust_dividends);
}

namespace {

// A list may leave out holidays that the market does not name.
bool is_daily(const Schedule& schedule, const std::vector<double>& fixings, double start, const Clock& clock) {
  if (!clock.has_dates()) return false;
  if (is_every_day(schedule)) return std::get<Every>(schedule).roll != Roll::none;
  const double days = clock.business_days(start, fixings.back());
  return abs(static_cast<double>(fixings.size()) - days) <= max(0.08 * days, days > 4 ? 1.0 : 0.0);
}

// For each asset, the cash that went ex in each period. It is empty for an asset that paid none.
std::vector<std::vector<double>> dividends_by_period(const std::vector<double>& fixings, double start,
                                                     const VarianceSwap& terms, const TermSheet& sheet) {
  std::vector<std::vector<double>> paid(sheet.underlying().assets.size());
  for (u32 asset = 0; asset < paid.size(); ++asset) {
    const AssetData& data = sheet.asset(asset);
    for (const std::vector<TimedValue>* dividends : {&data.past_dividends, &data.dividends}) {
      for (const TimedValue dividend : *dividends) {
        if (!is_before(start, dividend.time) || is_before(fixings.back(), dividend.time)) continue;
        if (!terms.adjust_dividends) {
          sheet["adjust_dividends"].fail(
              "is required, since {} pays a dividend at {}: true leaves its drop out of the variance, and false counts "
              "it",
              data.name, sheet.clock().describe(dividend.time));
        }
        if (!terms.adjust_dividends.value_or(false)) return paid;
        const auto end =
            std::ranges::partition_point(fixings, [&](double time) { return is_before(time, dividend.time); });
        paid[asset].resize(fixings.size());
        paid[asset][end - fixings.begin()] += dividend.value;
      }
    }
  }
  return paid;
}

}  // namespace

void define(const VarianceSwap& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double start = sheet.first_time(expiry);
  const double strike = sheet["strike"].vol(terms.strike);
  sheet.doubt_share(sheet["strike"], strike, 1);
  const double notional = sheet["notional"].finite(terms.notional);
  const double annualisation =
      sheet["annualisation"].positive(terms.annualisation.value_or(Calendar::business_days_per_year));
  if (sheet.is_gone(payment)) return;
  const std::vector<double> fixings = sheet.period_ends(sheet["fixings"], terms.fixings, expiry);
  require_first_return(terms.expiry, terms.fixings, sheet);
  if (!sheet.sound()) return;
  if (!terms.annualisation && !is_daily(terms.fixings, fixings, start, sheet.clock())) {
    sheet["annualisation"].fail(
        "is required {}: the number of fixings in a year",
        sheet.clock().has_dates() ? "unless there is a fixing on each business day" : "without a valuation_date");
  }
  const std::vector<std::vector<double>> dividends = dividends_by_period(fixings, start, terms, sheet);
  if (!sheet.sound()) return;
  sheet.mark_dates("fixings", fixings);
  if (is_future(start)) sheet.mark_dates("start", {start});

  const Variable previous = payoff.variable(0);
  const Variable squares = payoff.variable(0);
  payoff.on({start}, [&](Moment& now) { now[previous] = log(now.level()); });
  payoff.mark_start();
  payoff.on(fixings, [&](Moment& now) {
    const Expr current = log(now.level());
    const auto with_cash = [&](u32 asset) {
      const Expr price = now.unscaled_price(asset);
      return dividends[asset].empty() ? price : price + now.each_of_market(dividends[asset]);
    };
    const bool is_adjusted = !std::ranges::all_of(dividends, &std::vector<double>::empty);
    const Expr change =
        (is_adjusted ? log(sheet.underlying().level.of(with_cash, [](u32) { return 1; })) : current) - now[previous];
    now[squares] += change * change;
    now[previous] = current;
  });
  payoff.settle(payment, [&](Moment& end) {
    end.require(finite(end[squares]), "a return takes the log of a level at or below 0");
    end.pay(notional * (end[squares] * (annualisation / static_cast<double>(fixings.size())) - strike * strike));
  });
}

}  // namespace lockstep
