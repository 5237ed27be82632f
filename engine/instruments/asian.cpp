// An option on the average of the level, or on the level at expiry with the average as its strike.
#include "engine/instruments/past.hpp"

namespace lockstep {

template <>
constexpr auto keywords<Asian::Average> = std::array{"arithmetic", "geometric"};

void read_keys(Fields& fields, Asian& terms) {
  fields.required("option", terms.option);
  fields.required("strike", terms.strike);
  fields.required("expiry", terms.expiry);
  fields.required("fixings", terms.fixings);
  fields.optional("average", terms.average);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

void define(const Asian& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double* strike = std::get_if<double>(&terms.strike);
  if (strike != nullptr) check_strike(*strike, sheet);
  if (sheet.is_gone(payment)) return;
  const std::vector<double> fixings = sheet.observations(sheet["fixings"], terms.fixings, expiry);
  const auto* count = std::get_if<Count>(&terms.fixings);
  if (sheet.lacks_start(terms.fixings) && (count == nullptr || count->count > 1)) require_start(terms.expiry, sheet);
  if (!sheet.sound()) return;
  sheet.mark_dates("fixings", fixings);

  const bool geometric = terms.average == Asian::Average::geometric;
  const Variable average = payoff.variable(0);
  payoff.on(fixings, [&](Moment& now) { now[average] += geometric ? log(now.level()) : now.level(); });
  payoff.on({fixings.back()}, [&](Moment& now) {
    if (geometric) now.require(finite(now[average]), "a geometric average takes the log of a level at or below 0");
    const Expr mean = now[average] / static_cast<double>(fixings.size());
    now[average] = geometric ? exp(mean) : mean;
  });

  if (strike != nullptr) {
    payoff.resembles([&] { return ControlProxy{terms.option, *strike, fixings}; });
    payoff.settle(payment, [&](Moment& end) { end.pay(intrinsic(terms.option, end[average], *strike)); });
  } else {
    payoff.resembles([&, expiry = expiry] {
      return ControlProxy{.option = terms.option, .strike = 0, .times = fixings, .is_exact = false, .against = expiry};
    });
    const Variable level = payoff.level_on(expiry);
    payoff.settle(payment, [&](Moment& end) { end.pay(intrinsic(terms.option, end[level], end[average])); });
  }
}

}  // namespace lockstep
