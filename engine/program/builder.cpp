// Turns an instrument's description into events.
#include "engine/program/builder.hpp"

#include <algorithm>
#include <numeric>

#include "models/common/merge_times.hpp"
#include "models/hull_white/step.hpp"

namespace lockstep {

Expr& Moment::operator[](Variable variable) {
  const auto found = variables_.find(variable.index);
  if (found != variables_.end()) return found->second;
  return variables_.emplace(variable.index, recorder_.input(Op::state, variable.index)).first->second;
}

Expr Moment::price(u32 asset) {
  const Level::Part part = builder_.level_.price(asset);
  const Expr spot = scale(part);
  return spot * of_each(Op::growth, part);
}

Expr Moment::price_at(u32 asset, Expr log_return) { return scale(builder_.level_.price(asset)) * exp(log_return); }

Expr Moment::log_growth(u32 asset) { return of_each(Op::log_return, builder_.level_.price(asset)); }

Expr Moment::of_each(Op op, const Price& price) {
  const auto input = [&](u32 asset) { return recorder_.input(op, asset); };
  return op == Op::spot || op == Op::growth ? price.product(input) : price.sum(input);
}

Expr Moment::scale(const Level::Part& part) { return builder_.level_.scale(part, of_each(Op::spot, part)); }

Expr Moment::level_at_spot() {
  return builder_.level_.of([&](u32 asset) { return current_spot(asset); }, [](u32) { return 1; });
}

Expr Moment::level() {
  const auto inputs = [&](Op op) { return [this, op](u32 asset) { return recorder_.input(op, asset); }; };
  if (!level_) level_ = builder_.level_.of(inputs(Op::spot), inputs(Op::growth));
  return *level_;
}

Expr Moment::column(Column column) {
  const auto same = [&](const Column& other) { return other.kind == column.kind && other.values == column.values; };
  const auto index = static_cast<u32>(std::find_if(columns_.begin(), columns_.end(), same) - columns_.begin());
  if (index == columns_.size()) columns_.push_back(column);
  return recorder_.input(Op::column, index);
}

Expr Moment::new_column(Column::Kind kind, std::vector<double> values) {
  columns_.push_back({kind, builder_.pool_.keep(std::move(values))});
  return recorder_.input(Op::column, static_cast<u32>(columns_.size() - 1));
}

Expr Moment::each(std::vector<double> values) { return new_column(Column::Kind::given, std::move(values)); }

Expr Moment::each_of_market(std::vector<double> values) { return new_column(Column::Kind::market, std::move(values)); }

Expr Moment::ordinal(std::size_t times) {
  std::vector<double> numbers(times);
  std::iota(numbers.begin(), numbers.end(), 1);
  return each(std::move(numbers));
}

std::optional<std::vector<double>> Moment::known_values(Expr value) {
  return recorder_.known_values(value, times_.size(), [&](u32 which, std::size_t i) -> std::optional<double> {
    const Column& own = columns_[which];
    if (own.kind == Column::Kind::time) return times_[i];
    return own.kind == Column::Kind::given && i < own.values->size() ? std::optional((*own.values)[i]) : std::nullopt;
  });
}

Expr Moment::log_bond_surprise(const ShortRate& rate, Series maturities) {
  columns_.push_back({Column::Kind::bond_exposure, maturities, rate.reversion});
  const Expr exposure = recorder_.input(Op::column, static_cast<u32>(columns_.size() - 1));
  const Expr variance = model_state({rate.asset, rate_variance});
  return bond_surprise_in_logs(exposure, model_state({rate.asset, rate_excess}), variance);
}

Expr Moment::bond(std::vector<double> forward_values, std::vector<double> maturities,
                  const std::optional<ShortRate>& rate) {
  const Expr on_curve = each_of_market(std::move(forward_values));
  return rate ? on_curve * exp(log_bond_surprise(*rate, builder_.pool_.keep(std::move(maturities)))) : on_curve;
}

// The path's discount over today's curve's. A settlement sees no rates, so the last event keeps this for it.
Expr Moment::discount_surprise(Series times) {
  if (const auto found = discount_surprises_.find(times); found != discount_surprises_.end()) return found->second;
  const ShortRate& rate = *builder_.payoff_.numeraire;
  Expr surprise = 1;
  if (!is_settlement_) {
    // A continuous event has one time, and runs before that too.
    const bool is_deferred = times != nullptr && (times_.size() == 1 || !std::ranges::equal(*times, times_));
    const Expr interest = log_return(rate.asset);
    surprise = exp(is_deferred ? log_bond_surprise(rate, times) - interest : -interest);
  } else if (const double last = builder_.last_time(); is_future(last)) {
    const Variable kept = builder_.variable(1);
    const double payment = time_of_payment(times, 0, times_.front());
    const Series deferred = is_before(last, payment) ? builder_.pool_.keep(std::vector{payment}) : nullptr;
    builder_.on({last}, [&](Moment& now) { now[kept] = now.discount_surprise(deferred); });
    surprise = (*this)[kept];
  }
  return discount_surprises_.emplace(times, surprise).first->second;
}

// Every program sees the numeraire through this.
Expr Moment::observe_discount(Series times) {
  const Expr on_curve = column({Column::Kind::discount, times});
  return builder_.payoff_.numeraire ? on_curve * discount_surprise(times) : on_curve;
}

Expr Moment::interest() {
  const Expr on_curve = column({Column::Kind::interest});
  if (!builder_.payoff_.numeraire) return on_curve;
  const Expr end = recorder_.input(Op::bridge_end, builder_.payoff_.numeraire->asset);
  return on_curve + (end - recorder_.input(Op::bridge_start, builder_.payoff_.numeraire->asset));
}

Expr Moment::discount(std::vector<double> times) { return observe_discount(builder_.pool_.keep(std::move(times))); }

void Moment::add_present_value(Expr value) { settled_ = settled_ ? *settled_ + value : value; }

void Moment::pay(Expr amount) { pay_at(amount, nullptr); }

void Moment::pay(Expr amount, std::vector<double> times) { pay_at(amount, builder_.pool_.keep(std::move(times))); }

void Moment::pay_at(Expr amount, Series times) {
  const Expr factor = observe_discount(times);
  payment_times_.push_back(times);
  recorder_.pay(amount, factor);
  if (is_settlement_) return add_present_value(factor * amount);
  if (!builder_.paid_) builder_.paid_ = builder_.variable(0);
  (*this)[*builder_.paid_] += factor * amount;
}

void Moment::may_end(Party party, Expr condition, Expr amount, std::optional<std::vector<double>> times) {
  const ExerciseRight& right = *builder_.payoff_.right;
  payment_times_.push_back(times ? builder_.pool_.keep(std::move(*times)) : nullptr);
  const Expr factor = observe_discount(payment_times_.back());
  const Expr total = select(condition, (*this)[{right.paid}] + factor * amount, closed_offer(party));
  recorder_.offer(party, amount, factor, total);
  may_end_ = true;

  // An earlier offer has the first word, so a later one moves its bound only as far as the other's.
  const bool is_holder = party == Party::holder;
  Expr& own = (*this)[{*right.bound_of(party)}];
  own = Expr::of(is_holder ? Op::max : Op::min, own, total);
  if (right.is_two_sided()) own = is_holder ? min((*this)[{*right.most}], own) : max((*this)[{*right.least}], own);
}

void Moment::note_offer(Party party, Expr amount, Expr total, std::vector<double> times) {
  payment_times_.push_back(builder_.pool_.keep(std::move(times)));
  recorder_.offer(party, amount, observe_discount(payment_times_.back()), total);
}

void Moment::require(Expr condition, const std::string& cause) {
  if (condition.number().value_or(0) != 0) return;
  if (!builder_.fault_) builder_.fault_ = builder_.variable(0);
  std::vector<std::string>& causes = builder_.payoff_.causes;
  causes.push_back(cause);
  Expr& fault = (*this)[*builder_.fault_];
  fault = select(fault, fault, select(condition, 0, static_cast<int>(causes.size())));
}

// The variance of a product's log over the step, and its skew. Each factor moves by its regression on the product.
Pair<Expr> Moment::joint_variance(const Price& price) {
  std::vector<FxFactor> factors = price.rates;
  factors.push_back({price.asset, price.is_inverse});
  std::vector<Expr> deviations;
  for (const auto [asset, is_inverse] : factors) {
    const Expr deviation = sqrt(recorder_.input(Op::bridge_variance, asset));
    deviations.push_back(is_inverse ? -deviation : deviation);
  }
  Expr variance = 0;
  Expr skew = 0;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    Expr along = deviations[i];  // the product's deviation, as far as it goes with this factor's shock
    for (std::size_t j = 0; j < factors.size(); ++j) {
      if (j != i) along += each_of_market({builder_.correlation_(factors[i].asset, factors[j].asset)}) * deviations[j];
    }
    variance += deviations[i] * along;
    const Expr own_skew = recorder_.input(Op::bridge_skew, factors[i].asset);
    const Expr weight = along * along;
    skew += (factors[i].is_inverse ? -own_skew : own_skew) * weight;
  }
  const Expr has_variance = variance > 0;
  return {max(variance, 0), has_variance && skew / variance};
}

Moment::Bridge Moment::bridge(u32 asset) {
  const Level::Part price = builder_.level_.price(asset);
  const Expr start = of_each(Op::bridge_start, price);
  const Expr end = of_each(Op::bridge_end, price);
  const auto [variance, skew] = price.rates.empty() ? Pair<Expr>{recorder_.input(Op::bridge_variance, price.asset),
                                                                 of_each(Op::bridge_skew, price)}
                                                    : joint_variance(price);
  return {.start = start, .end = end, .variance = variance, .skew = skew, .after = of_each(Op::log_return, price)};
}

Expr Moment::log_return_at(double level) {
  const Level::Part& part = builder_.level_.parts.front();
  return log(level / builder_.level_.scale(part, 1.0)) - of_each(Op::log_spot, part);
}

Expr Moment::level_at(Expr log_return) { return scale(builder_.level_.parts.front()) * exp(log_return); }

Expr Moment::draw() { return recorder_.input(Op::draw, builder_.payoff_.draws++); }

Event Moment::finish(std::vector<double> times) {
  if (!is_settlement_) {
    for (const auto& [index, value] : variables_) recorder_.store(index, value);
  }
  Pool& pool = builder_.pool_;
  return {.code = pool.keep(recorder_.finish()),
          .constants = pool.keep(recorder_.constants()),
          .columns = columns_,
          .times = pool.keep(std::move(times)),
          .payment_times = payment_times_};
}

PayoffBuilder::PayoffBuilder(Pool& pool, std::vector<u32> assets, const Level& level) : pool_(pool), level_(level) {
  payoff_.assets = std::move(assets);
}

PayoffBuilder::PayoffBuilder(Pool& pool, Payoff payoff, const Level& level)
    : pool_(pool), level_(level), payoff_(std::move(payoff)), states_(*payoff_.states) {}

Variable PayoffBuilder::variable(double initial) {
  states_.push_back(initial);
  return {static_cast<u32>(states_.size() - 1)};
}

void PayoffBuilder::on(std::vector<double> times, const Body& body) {
  if (times.empty()) return;
  Moment moment(*this, times);
  body(moment);
  if (moment.may_end_) merge(offer_times_, times);
  payoff_.events.push_back(moment.finish(std::move(times)));
}

Variable PayoffBuilder::level_on(double time) {
  const Variable level = variable(0);
  on({time}, [&](Moment& now) { now[level] = now.level(); });
  return level;
}

Variable PayoffBuilder::outcome(std::vector<double> times) {
  const Variable number = variable(0);
  payoff_.outcome = {number.index, pool_.keep(std::move(times))};
  return number;
}

void PayoffBuilder::give_right(Party party) {
  make_control_ = {};  // its mean would not hold where the trade stops
  if (!paid_) paid_ = variable(0);
  std::optional<ExerciseRight>& right = payoff_.right;
  if (!right) right = {.paid = paid_->index, .stop = variable(0).index, .stopped_value = variable(0).index};
  if (!right->bound_of(party))
    (party == Party::holder ? right->least : right->most) = variable(closed_offer(party)).index;
}

void PayoffBuilder::mark_vanilla(Option option, double strike, std::vector<double> payments) {
  payoff_.right->vanilla = {option, strike, 1, pool_.keep(std::move(payments))};
}

void PayoffBuilder::continuously(double end, const Body& body) {
  on({end}, body);
  payoff_.events.back().continuous = true;
}

void PayoffBuilder::settle(double payment, const Body& body) {
  const std::optional<ControlVariate> control = make_control_ ? make_control_() : std::nullopt;
  Moment end(*this, {&payment, 1});
  end.is_settlement_ = true;
  if (paid_) end.settled_ = end[*paid_];
  body(end);
  Expr value = end.settled_.value_or(0);
  if (std::optional<ExerciseRight>& right = payoff_.right) {
    right->dates = pool_.keep(offer_times_);
    if (fault_) right->fault = fault_->index;
    if (right->least) value = max(end[{*right->least}], value);
    if (right->most) value = min(end[{*right->most}], value);
    value = select(end[{right->stop}], end[{right->stopped_value}], value);
  }
  if (control) {
    const Expr discount = end.discount();
    Expr weight = end.column({Column::Kind::control_weight});
    if (const auto& largest = control->largest_weight) weight = min(max(weight, -*largest), *largest);
    const Expr observed = discount * control->value(end);
    end.recorder_.control(observed, value);
    // In this order, a payoff that equals its control leaves exactly the mean.
    value = (value - weight * observed) + weight * (discount * control->mean);
  }
  if (fault_) {
    end.recorder_.settle(select(end[*fault_], not_a_number(), value), end[*fault_]);
  } else {
    end.recorder_.settle(value, std::nullopt);
  }
  payoff_.settlement = end.finish({payment});
  payoff_.status = Payoff::Status::simulated;
}

Payoff PayoffBuilder::finish() && {
  payoff_.states = pool_.keep(std::move(states_));
  return std::move(payoff_);
}

}  // namespace lockstep
