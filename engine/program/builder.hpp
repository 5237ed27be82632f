// What an instrument uses to describe its payoff: variables, events and a settlement.
#pragma once

#include <functional>
#include <map>

#include "engine/program/level.hpp"
#include "engine/program/pool.hpp"
#include "lockstep/instruments.hpp"

namespace lockstep {

struct Variable {
  u32 index;
};

// The log of a bond's price over its forward price: see models/hull_white/step.hpp.
inline Expr bond_surprise_in_logs(Expr exposure, Expr excess, Expr variance) {
  const Expr convexity = exposure * Expr::literal(0.5);
  const Expr yield = excess + convexity * variance;
  return -exposure * yield;
}

class PayoffBuilder;

// One time of an event, while the event is being recorded.
class Moment {
 public:
  Expr& operator[](Variable variable);

  Expr level();
  Expr level_at_spot();  // today, whatever the fixings
  // These three are of Level::price.
  Expr price(u32 asset);
  Expr price_at(u32 asset, Expr log_return);
  Expr log_growth(u32 asset);
  Expr current_spot(u32 asset) { return recorder_.input(Op::current_spot, asset); }            // whatever the fixings
  Expr unscaled_price(u32 asset) { return recorder_.input(Op::spot, asset) * growth(asset); }  // not over `initial`
  Expr log_return(u32 asset) { return recorder_.input(Op::log_return, asset); }
  Expr growth(u32 asset) { return recorder_.input(Op::growth, asset); }
  Expr input(Op op, ModelState which) { return recorder_.input(op, which.operand()); }  // any of an asset's
  Expr model_state(ModelState which) { return input(Op::model_state, which); }
  Expr growth_before_dividend(u32 asset) { return exp(recorder_.input(Op::bridge_end, asset)); }  // and any jump
  Expr time() { return column({Column::Kind::time}); }
  Expr each(std::vector<double> values);            // one for each of the event's times
  Expr each_of_market(std::vector<double> values);  // likewise, where they move with the market

  std::span<const double> times() const { return times_; }
  // For each of those, if it is made of numbers, `time` and `each` alone.
  std::optional<std::vector<double>> known_values(Expr value);

  Expr ordinal(std::size_t times);  // 1 at the first of them
  // What a payment is worth today on this path, for each unit: one at the event's time, or at one of `times` for each.
  Expr discount() { return observe_discount(nullptr); }
  Expr discount(std::vector<double> times);
  Expr discount_to(double time) { return discount(std::vector(times_.size(), time)); }
  // The value on this path of zero bonds with, for each time, a forward value on today's curve and a maturity.
  Expr bond(std::vector<double> forward_values, std::vector<double> maturities, const std::optional<ShortRate>& rate);

  void output(Expr value) { recorder_.output(value); }  // see Code::outputs

  void add_present_value(Expr value);  // in the settlement
  void pay(Expr amount);               // at the event's time
  void pay(Expr amount, std::vector<double> times);

  // Where `condition` holds, that party may end the trade, with a payment to the holder at the event's time or at one
  // of `times`. What has been paid stands. At the trade's last time, the settlement must then pay nothing.
  void may_end(Party party, Expr condition, Expr amount, std::optional<std::vector<double>> times = {});
  // Only lists an offer, for a program that makes its own decisions.
  void note_offer(Party party, Expr amount, Expr total, std::vector<double> times);

  // A path on which `condition` fails has no value, and its row fails with `cause`.
  void require(Expr condition, const std::string& cause);

  // For a continuous event on a single asset: the last step, in log returns.
  struct Bridge {
    Expr start, end, variance, skew;
    Expr after;  // at the step's end, after any jump or dividend

    // Its mean on the way to a point this far above the middle of the ends, and back.
    Expr variance_towards(Expr height) const { return max(variance + skew * 0.5 * height, variance * 0.1); }
  };
  Bridge bridge(u32 asset = Level::underlying);  // of Level::price
  Expr log_return_at(double level);
  Expr level_at(Expr log_return);
  Expr interest();  // on the step
  Expr draw();      // a normal that nothing else uses

  std::size_t size() const { return recorder_.size(); }  // in instructions

 private:
  friend class PayoffBuilder;
  Moment(PayoffBuilder& builder, std::span<const double> times) : builder_(builder), times_(times) {}

  Expr of_each(Op op, const Price& price);
  Pair<Expr> joint_variance(const Price& price);
  Expr log_bond_surprise(const ShortRate& rate, Series maturities);
  Expr discount_surprise(Series times);
  Expr column(Column column);
  Expr new_column(Column::Kind kind, std::vector<double> values);
  Expr scale(const Level::Part& part);
  Expr observe_discount(Series times);
  void pay_at(Expr amount, Series times);
  Event finish(std::vector<double> times);

  PayoffBuilder& builder_;
  std::span<const double> times_;
  Recorder recorder_;
  std::map<u32, Expr> variables_;
  std::vector<Column> columns_;
  std::vector<Series> payment_times_;
  std::optional<Expr> level_;
  std::map<Series, Expr> discount_surprises_;
  bool is_settlement_ = false;
  bool may_end_ = false;
  std::optional<Expr> settled_;
};

// Something on a path whose mean is known, both before discounting.
struct ControlVariate {
  std::function<Expr(Moment&)> value;  // in the settlement
  double mean;
  std::optional<double> largest_weight = {};  // if a larger one could only come from a poor pilot
};

// What a payoff is close to: an option on the mean of the level at some times.
struct ControlProxy {
  Option option;
  double strike;
  std::vector<double> times;
  bool is_exact = false;               // it is the payoff itself
  std::optional<double> against = {};  // if given, the option is on the level at this time, and the mean is its strike
};

// Events run in order of time, and in the order they were added at equal times.
class PayoffBuilder {
 public:
  using Body = std::function<void(Moment&)>;

  PayoffBuilder(Pool& pool, std::vector<u32> assets, const Level& level);
  // Adds variables and events to a payoff that is finished.
  PayoffBuilder(Pool& pool, Payoff payoff, const Level& level);

  // These two come before any event. Assets are the payoff's own.
  void discount_with(const ShortRate& numeraire) { payoff_.numeraire = numeraire; }
  void correlate_with(std::function<double(u32, u32)> correlation) { correlation_ = std::move(correlation); }

  Variable variable(double initial);
  void on(std::vector<double> times, const Body& body);
  Variable level_on(double time);
  void mark_start() { payoff_.events.back().is_start = true; }  // the last event; see Event

  // After every step from today to `end`, the last time of the trade.
  void continuously(double end, const Body& body);

  // Comes last. It sees the variables but no prices, and pays at `payment`. Trades that differ only here share paths
  // and the work along them.
  void settle(double payment, const Body& body);

  // `make` is called just before the settlement, and may add events.
  void control_with(std::function<std::optional<ControlVariate>()> make) { make_control_ = std::move(make); }
  void resembles(const std::function<ControlProxy()>& describe) {
    if (make_control_) control_proxy_ = describe();
  }
  const std::optional<ControlProxy>& control_proxy() const { return control_proxy_; }
  double last_time() const { return payoff_.last_time(); }  // of the events so far

  // The results give the chance of each of the times. See Outcome.
  Variable outcome(std::vector<double> times);

  // Comes before any event in which a party may end the trade.
  void give_right(Party party);
  void mark_vanilla(Option option, double strike, std::vector<double> payments);  // see VanillaOption

  void add_foreign_carry(double amount) { payoff_.foreign_carry += amount; }
  void mark_survival(Variable chance) { payoff_.survivals.push_back(chance.index); }  // see Payoff
  void mark_joint_extremes() { payoff_.needs_steps = true; }

  // The trade can end before its last date. Once it is certain to pay nothing more, it has expired.
  void may_end_early() { payoff_.may_end_early = true; }

  // Without a settlement, the payoff is that of an expired trade.
  Payoff finish() &&;

 private:
  friend class Moment;

  Pool& pool_;
  const Level& level_;
  Payoff payoff_;
  std::function<std::optional<ControlVariate>()> make_control_;
  std::function<double(u32, u32)> correlation_;
  std::optional<ControlProxy> control_proxy_;
  std::vector<double> states_;
  std::vector<double> offer_times_;
  std::optional<Variable> paid_;   // the present value of what events have paid
  std::optional<Variable> fault_;  // the number of the first cause met
};

}  // namespace lockstep
