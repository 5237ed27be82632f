// Pays cash, or the level itself, if the level at expiry is strictly in the money.
#include "engine/instruments/instruments.hpp"

namespace lockstep {

template <>
constexpr auto keywords<Digital::Pays> = std::array{"cash", "asset"};

void read_keys(Fields& fields, Digital& terms) {
  fields.required("option", terms.option);
  fields.required("strike", terms.strike);
  fields.required("expiry", terms.expiry);
  fields.optional("pays", terms.pays);
  fields.optional("cash", terms.cash);
  fields.optional("payment", terms.payment);
  fields.optional("start", terms.start);
}

void define(const Digital& terms, TermSheet& sheet, PayoffBuilder& payoff) {
  const auto [expiry, payment] = sheet.maturity(terms.expiry, terms.payment);
  const double strike = check_strike(terms.strike, sheet);
  const double cash = sheet["cash"].finite(terms.cash.value_or(1));
  const bool pays_cash = terms.pays == Digital::Pays::cash;
  if (terms.cash && !pays_cash) sheet["cash"].fail("has no use with pays: asset");
  if (!sheet.sound() || sheet.is_gone(payment)) return;

  const auto mean = [=, side = sign(terms.option)](Expr forward, double variance) {
    const Expr moneyness = log(forward / max(strike, 1e-300)) + (pays_cash ? -variance : variance) / 2;
    return (pays_cash ? Expr(cash) : forward) * normal_cdf(moneyness * (side / sqrt(max(variance, 1e-200))));
  };
  sheet.replicate([&, expiry = expiry, payment = payment](Replication& made) { made.claim = {expiry, payment, mean}; });
  const Variable level = payoff.level_on(expiry);
  payoff.settle(payment, [&](Moment& end) {
    const Expr in_the_money = sign(terms.option) * end[level] > sign(terms.option) * strike;
    end.pay(select(in_the_money, pays_cash ? Expr(cash) : end[level], 0));
  });
}

}  // namespace lockstep
