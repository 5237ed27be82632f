// The least-squares problem of one span's local vol, given the prices at its start.
//
// Its residuals are the quotes' misses in tolerances, under a loss that grows only linearly far out, and penalties that
// keep the vol smooth and within reason.
#pragma once

#include "engine/calibration/forward_equation.hpp"
#include "engine/calibration/optimiser.hpp"
#include "engine/calibration/vol_quotes.hpp"

namespace lockstep {

// What a span's quotes decide before the fit. It changes smoothly with them, and a perturbation keeps it.
struct SpanLayout {
  // `before` is the previous span's, if there is one.
  SpanLayout(const VolQuotes& quotes, std::size_t span, const SpanLayout* before);

  ForwardEquation equation;
  std::vector<double> implied_log_vols;  // at the knots
};

// The time values at a span's end.
struct SpanEnd {
  const StrikeGrid* grid = nullptr;  // null for today, when they are all 0
  std::vector<double> values = {};
};

class SpanProblem {
 public:
  // A quote's residual is loss(miss), where the miss is the model's vol less its own.
  struct QuoteSlopes {
    double by_value;    // of the residual, by the model's time value
    double by_own_vol;  // of residual * loss', by the quote's vol, over loss'
  };

  struct Evaluation {
    Linearisation linearisation;         // the quotes' residuals come first
    std::vector<double> values, slopes;  // see ForwardEquation::solve
    std::vector<QuoteSlopes> quotes;
  };

  // The layout and the quotes must outlive it.
  SpanProblem(const SpanLayout& layout, const VolQuotes& quotes, std::size_t span, const SpanEnd& before);

  const ForwardEquation& equation() const { return layout_.equation; }
  const std::vector<double>& start_values() const { return start_; }

  Evaluation evaluate(std::span<const double> log_vols) const;
  SpanEnd end(std::span<const double> log_vols) const;
  std::vector<double> implied_vols(std::span<const double> values) const;  // at the quotes' strikes

  // The derivatives of the cost by the values at the start.
  std::vector<double> cost_by_start(std::span<const double> log_vols, const Evaluation& evaluation) const;
  // Takes adjoints from the values at the start to those at the end of the span before.
  std::vector<double> pull_back_start(std::span<const double> adjoints) const;

 private:
  void add_penalties(std::span<const double> log_vols, Linearisation& linearisation) const;

  const SpanLayout& layout_;
  const SmileQuotes& smile_;
  std::size_t earlier_size_;
  std::vector<StrikeGrid::Stencil> from_before_, at_quotes_;
  std::vector<double> start_;
};

}  // namespace lockstep
