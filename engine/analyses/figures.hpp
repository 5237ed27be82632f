// The one list of what a row may have beyond its price. The digest, JSON, CSV and the page read it, and Python reads
// the JSON.
#pragma once

#include <algorithm>
#include <span>

#include "lockstep/results.hpp"

namespace lockstep {

// An output has one function for each kind of figure, so it cannot miss a new figure of these kinds, and does not
// compile without a new kind.
class FigureVisitor {
 public:
  virtual ~FigureVisitor() = default;

  virtual void count(const char* name, std::uint64_t count) = 0;
  virtual void label(const char* name, const std::string& text) = 0;
  virtual void amount(const char* name, double amount) = 0;  // it has no error of its own
  virtual void estimate(const char* name, const Figure& figure) = 0;
  virtual void term(const char* name, const Figure& figure) { estimate(name, figure); }  // JSON nests it
  virtual void greeks(std::span<const Sensitivity> greeks) = 0;                          // there may be none
  virtual void chances(const char* name, std::span<const Chance> chances) = 0;
  virtual void tags(const Tags& tags) = 0;
};

// The names are places in a row's JSON.
template <class AnyPnl, class Visit>
void each_pnl_figure(AnyPnl& pnl, const Visit& visit) {
  visit("pnl.change", pnl.change);
  visit("pnl.steps.time", pnl.steps.time);
  visit("pnl.steps.spot", pnl.steps.spot);
  visit("pnl.steps.fx", pnl.steps.fx);
  visit("pnl.steps.vol", pnl.steps.vol);
  visit("pnl.steps.rate", pnl.steps.rate);
  visit("pnl.steps.other", pnl.steps.other);
  visit("pnl.by_greeks.theta", pnl.by_greeks.theta);
  visit("pnl.by_greeks.delta", pnl.by_greeks.delta);
  visit("pnl.by_greeks.gamma", pnl.by_greeks.gamma);
  visit("pnl.by_greeks.vega", pnl.by_greeks.vega);
  visit("pnl.by_greeks.rho", pnl.by_greeks.rho);
  visit("pnl.by_greeks.unexplained", pnl.by_greeks.unexplained);
}

inline void visit_pnl(const Pnl* pnl, FigureVisitor& visitor) {
  if (pnl == nullptr) return;
  each_pnl_figure(*pnl, [&](const char* name, const Figure& figure) { visitor.estimate(name, figure); });
  visitor.amount("pnl.paid", pnl->paid);
}

// The digest depends on this order, so a new figure goes at the end.
inline void each_figure(const Row& row, FigureVisitor&& visitor) {
  if (row.replicates != 0) visitor.count("replicates", row.replicates);
  if (row.upper_bound) visitor.estimate("upper_bound", *row.upper_bound);
  if (row.change) visitor.estimate("change", *row.change);
  visitor.greeks(row.greeks);
  if (!row.exercise.empty()) visitor.chances("exercise", row.exercise);
  if (row.step_bias) visitor.estimate("step_bias", *row.step_bias);
  if (row.lower_bound) visitor.estimate("lower_bound", *row.lower_bound);
  if (row.solved) visitor.term("solved", *row.solved);
  if (!row.currency.empty()) visitor.label("currency", row.currency);
  if (row.local_price) visitor.amount("local_price", *row.local_price);
  if (row.paid) visitor.amount("paid", *row.paid);
  visit_pnl(row.pnl.get(), visitor);
  if (row.tags) visitor.tags(*row.tags);
}

// Calls visit(totals) for the book's and then for those of each value of a tag. Each has its base first.
template <class Visit>
void each_group(std::span<const Total> totals, const Visit& visit) {
  while (!totals.empty()) {
    const auto next =
        std::find_if(totals.begin() + 1, totals.end(), [](const Total& total) { return total.scenario == "base"; });
    visit(std::span(totals.begin(), next));
    totals = {next, totals.end()};
  }
}

// As each_figure of a row, beyond a total's value and its VaR.
inline void each_figure(const Total& total, FigureVisitor&& visitor) {
  visitor.count("trades", total.trades);
  visitor.count("failed", total.failed);
  if (total.lacking_greeks != 0) visitor.count("lacking_greeks", total.lacking_greeks);
  if (total.lacking_pnl != 0) visitor.count("lacking_pnl", total.lacking_pnl);
  if (total.change) visitor.estimate("change", *total.change);
  if (total.paid) visitor.amount("paid", *total.paid);
  visitor.greeks(total.greeks);
  visit_pnl(total.pnl.get(), visitor);
}

// These two call visit(name, figure): for a netting set's own figures, and for the means on one of its dates.
template <class Visit>
void each_set_figure(const Exposure& set, const Visit& visit) {
  visit("cva", set.cva);
  visit("dva", set.dva);
  visit("eepe", set.eepe);
}

template <class Visit>
void each_mean(const ExposurePoint& point, const Visit& visit) {
  visit("ee", point.ee);
  visit("ene", point.ene);
  visit("discounted_ee", point.discounted_ee);
  visit("discounted_ene", point.discounted_ene);
}

}  // namespace lockstep
