// Reads the market from a panel's rows or, today, from its data.
#include "engine/exposure/path_point.hpp"

#include "engine/market/short_rate.hpp"
#include "engine/program/builder.hpp"

namespace lockstep {

Expr& PathPoint::operator[](u32 state) {
  const auto found = states_.find(state);
  return found != states_.end() ? found->second
                                : states_.emplace(state, recorder_.input(Op::state, state)).first->second;
}

Expr PathPoint::row(u32 index) {
  const u32 which = position_among(inputs_, index);
  if (which == inputs_.size()) {
    inputs_.push_back(index);
    input_values_.push_back(recorder_.input(Op::draw, which));
  }
  return input_values_[which];
}

Expr PathPoint::input(Op op, u32 asset, u32 model_state) {
  const AssetData& data = market().assets[asset];
  if (!is_random_input(op)) return op == Op::log_spot ? log(data.spot) : data.spot;
  if (data.is_rate() && op == Op::growth) return exp(input(Op::log_return, asset));
  if (data.is_rate() && op == Op::model_state && model_state == rate_variance)
    return rate_model_of(data).rate_variance_at(time_);
  if (is_future(time_)) return row(set_.paths.row_of(op, asset, model_state, time_));
  return op == Op::model_state ? data.diffusion->start()[model_state] : (op == Op::growth ? 1 : 0);
}

Expr PathPoint::fx_to_set(u32 currency) {
  if (currency == set_.currency()) return 1;
  const std::vector<FxLeg> route = market().currencies->route(currency, set_.currency()).value();
  Expr rate = 1;
  for (const auto [pair, is_inverse] : route) {
    const Expr price = input(Op::spot, pair) * input(Op::growth, pair);
    rate = is_inverse ? rate / price : times(rate, price);
  }
  return rate;
}

Expr PathPoint::rate_excess(u32 currency) {
  if (!market().currency(currency).has_random_rate) return 0;
  return input(Op::model_state, market().short_rate(currency), lockstep::rate_excess);
}

Expr PathPoint::interest_surprise(u32 currency) {
  return market().currency(currency).has_random_rate ? input(Op::log_return, market().short_rate(currency)) : 0;
}

Expr PathPoint::log_bond_surprise(u32 currency, double maturity) {
  if (!market().currency(currency).has_random_rate || !is_before(time_, maturity)) return 0;
  const HullWhiteModel& model = rate_model_of(market().assets[market().short_rate(currency)]);
  return bond_surprise_in_logs(bond_exposure(model.reversion(), maturity - time_), rate_excess(currency),
                               model.rate_variance_at(time_));
}

// It is that currency's bank account, in the set's currency, over the set's own.
Expr PathPoint::log_density(u32 currency) {
  const u32 numeraire = set_.currency();
  Expr sum = market().rate(currency).integral(time_) - market().rate(numeraire).integral(time_);
  sum = plus(plus(sum, interest_surprise(currency)), -interest_surprise(numeraire));
  const std::vector<FxLeg> route = market().currencies->route(currency, numeraire).value();
  for (const auto [pair, is_inverse] : route)
    sum = is_inverse ? sum - input(Op::log_return, pair) : sum + input(Op::log_return, pair);
  return sum;
}

void PathPoint::post(u32 target_row, Expr value) {
  if (value.number() == 0.0) return;
  targets_.push_back(target_row);
  recorder_.output(value);
}

PanelCall PathPoint::finish(PanelProgram& program, PanelCall::Kind kind, u32 first_sum) {
  for (const auto& [state, value] : states_) {
    recorder_.store(state, value);
    program.states = std::max(program.states, state + 1);
  }
  const auto size_of = [](const auto& values) { return static_cast<u32>(values.size()); };
  const PanelCall call = {
      .kind = kind,
      .code = size_of(program.codes),
      .first_number = size_of(program.numbers),
      .first_input = size_of(program.rows),
      .first_target = kind == PanelCall::Kind::post ? size_of(program.rows) + size_of(inputs_) : first_sum};
  program.codes.push_back(set_.pool.keep(recorder_.finish()));
  program.numbers.insert(program.numbers.end(), recorder_.constants().begin(), recorder_.constants().end());
  program.rows.insert(program.rows.end(), inputs_.begin(), inputs_.end());
  program.rows.insert(program.rows.end(), targets_.begin(), targets_.end());
  return call;
}

}  // namespace lockstep
