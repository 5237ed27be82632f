// One time on a netting set's paths, while a call for that time is being recorded. It is to a panel what a Moment is to
// a payoff, but all that is the same on every path is a plain number here.
#pragma once

#include "engine/exposure/recorded_paths.hpp"
#include "engine/plan/panel_task.hpp"

namespace lockstep {

// How often a set's regressions are moved by what other training paths might have given: see LayeredFit.
inline constexpr u32 refits = 7;

// What all of a set's programs are written against.
struct SetContext {
  const MarketData& market;
  const JointPaths& joint;
  const RecordedPaths& paths;
  Pool& pool;   // owns their codes
  double unit;  // of the accounts: a power of 2

  // A valuation has these three rows. The second is what is paid at its time, and the first is the value after that.
  // The third is what the regressed trades go on to pay on the path, less their fitted values.
  // After those of all valuations, each has a row for what each refit adds to its value.
  enum Account : u32 { after_payments, due, residual, first_refit };

  u32 currency() const { return joint.trade.measure.currency; }
  u32 accounts() const { return first_refit * static_cast<u32>(joint.valuations.size()); }
  u32 accounts_with_refits() const { return (first_refit + refits) * static_cast<u32>(joint.valuations.size()); }
  u32 row_of(std::size_t valuation, u32 account) const {
    const auto index = static_cast<u32>(valuation);
    return paths.rows() + (account < first_refit ? first_refit * index + account
                                                 : accounts() + refits * index + account - first_refit);
  }
};

// These spare the instructions that plain numbers would make needless.
inline Expr plus(Expr a, Expr b) { return a.number() == 0.0 ? b : (b.number() == 0.0 ? a : a + b); }
inline Expr times(Expr a, Expr b) {
  if (a.number() == 0.0 || b.number() == 0.0) return 0;
  return a.number() == 1.0 ? b : (b.number() == 1.0 ? a : a * b);
}

class PathPoint {
 public:
  PathPoint(const SetContext& set, double time) : set_(set), time_(time) {}
  PathPoint(const PathPoint&) = delete;
  PathPoint& operator=(const PathPoint&) = delete;

  double time() const { return time_; }
  const MarketData& market() const { return set_.market; }
  Recorder& recorder() { return recorder_; }

  Expr& operator[](u32 state);
  Expr row(u32 index);

  // Assets are positions in the market.
  Expr input(Op op, u32 asset, u32 model_state = 0);
  Expr draw(const Reading& which) { return row(set_.paths.row_of_draw(which, time_)); }
  Expr fx_to_set(u32 currency);  // the price of one unit of it

  // These are of a currency's rate, and are 0 where that is not random.
  Expr rate_excess(u32 currency);
  Expr interest_surprise(u32 currency);  // the log of its bank account over the forward
  Expr log_bond_surprise(u32 currency, double maturity);

  // The log of the density of a currency's own measure under the set's.
  Expr log_density(u32 currency);

  void post(u32 target_row, Expr value);  // unless it is 0
  void output(Expr value) { recorder_.output(value); }

  // Adds its code and its numbers to the program, but not the call. `first_sum` is for the kinds that have sums.
  PanelCall finish(PanelProgram& program, PanelCall::Kind kind = PanelCall::Kind::post, u32 first_sum = 0);
  void add_to(PanelProgram& program, PanelCall::Kind kind = PanelCall::Kind::post, u32 first_sum = 0) {
    program.calls.push_back(finish(program, kind, first_sum));
  }

 private:
  const SetContext& set_;
  double time_;
  Recorder recorder_;
  std::map<u32, Expr> states_;
  std::vector<u32> inputs_, targets_;
  std::vector<Expr> input_values_;
};

}  // namespace lockstep
