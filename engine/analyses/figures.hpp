// The one list of what a row may have beyond its price. The digest, JSON, CSV and the page read it, and Python reads
// the JSON.
#pragma once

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
  virtual void amount(const char* name, double amount) = 0;  // the price in another unit
  virtual void estimate(const char* name, const Figure& figure) = 0;
  virtual void term(const char* name, const Figure& figure) { estimate(name, figure); }  // JSON nests it
  virtual void greeks(std::span<const Sensitivity> greeks) = 0;                          // there may be none
  virtual void chances(const char* name, std::span<const Chance> chances) = 0;
};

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
}

}  // namespace lockstep
