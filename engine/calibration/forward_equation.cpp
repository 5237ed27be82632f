// The grid, and the tridiagonal systems of the steps.
#include "engine/calibration/forward_equation.hpp"

#include <algorithm>
#include <cmath>

#include "models/common/cubic_weights.hpp"
#include "numerics/hyperbolic.hpp"

namespace lockstep {
namespace {

constexpr double strikes_per_width = 28;

// A step of length t takes two implicit ones of implicit_share * t, and goes on from the second by this many times the
// change between them.
constexpr double overshoot = 1.4142135623730951;
constexpr double implicit_share = 1 - overshoot / 2;

u32 strikes_up_to(double distance) {
  return static_cast<u32>(std::ceil(strikes_per_width * inverse_hyperbolic_sine(distance)));
}

void extrapolate(std::vector<double>& second, const std::vector<double>& first) {
  for (std::size_t i = 0; i < second.size(); ++i) second[i] += overshoot * (second[i] - first[i]);
}

}  // namespace

double StrikeGrid::Stencil::change(const double* changes, std::size_t stride) const {
  const double* const own = changes + first * stride;
  return weights[0] * own[0] + weights[1] * own[stride] + weights[2] * own[2 * stride] + weights[3] * own[3 * stride];
}

void StrikeGrid::Stencil::pull_back(double adjoint, std::span<double> adjoints) const {
  for (u32 k = 0; k < weights.size(); ++k) adjoints[first + k] += adjoint * weights.at(k);
}

StrikeGrid::StrikeGrid(double width, double lowest, double highest) : centre_(strikes_up_to(-lowest / width)) {
  const auto last = static_cast<int>(strikes_up_to(highest / width));
  for (int i = -static_cast<int>(centre_); i <= last; ++i)
    strikes_.push_back(exp(moneyness_.emplace_back(width * hyperbolic_sine(i / strikes_per_width))));
}

// The time value has a kink at the forward, so the cubic goes through the prices of one kind of option.
StrikeGrid::Stencil StrikeGrid::stencil(double strike) const {
  if (strike < strikes_.front() || strike > strikes_.back()) return {};
  const auto above = std::ranges::upper_bound(strikes_, strike) - strikes_.begin();
  const auto first = static_cast<u32>(std::clamp<std::ptrdiff_t>(above - 2, 0, std::ssize(strikes_) - 4));
  Stencil found = {first, cubic_weights(&strikes_[first], strike)};
  const double sign = strike < 1 ? -1 : 1;
  for (u32 k = 0; k < 4; ++k) found.constant += found.weights.at(k) * max(sign * (1 - strikes_[first + k]), 0.0);
  return found;
}

// (1 + left + right) w[i] - left w[i - 1] - right w[i + 1] = u[i], plus at the forward what the payoff's kink adds. The
// values at the two ends stay as they are.
class ForwardEquation::ImplicitStep {
 public:
  ImplicitStep(const ForwardEquation& equation, std::span<const double> log_vols)
      : equation_(equation), rows_(equation.grid_.size()) {
    const std::vector<double>& strikes = equation.grid_.strikes();
    const double time = implicit_share * equation.duration_ / equation.steps_;
    for (std::size_t i = 1; i + 1 < rows_.size(); ++i) {
      const double move = equation.positions_[i].vol(log_vols) * strikes[i];
      const double flow = time * move * move / (strikes[i + 1] - strikes[i - 1]);
      const double left = flow / (strikes[i] - strikes[i - 1]);
      const double right = flow / (strikes[i + 1] - strikes[i]);
      const double inverse = 1 / (1 + right + left * (1 - rows_[i - 1].right));
      rows_[i] = {left * inverse, inverse, right * inverse};
      if (i == equation.grid_.centre()) source_ = flow;
    }
  }

  void advance(const std::vector<double>& from, std::vector<double>& to) const {
    to.front() = from.front();
    for (std::size_t i = 1; i < rows_.size(); ++i)
      to[i] = rows_[i].own * (from[i] + (i == equation_.grid_.centre() ? source_ : 0)) + rows_[i].left * to[i - 1];
    for (std::size_t i = rows_.size() - 1; i-- > 0;) to[i] += rows_[i].right * to[i + 1];
  }

  // Given the values on both sides of the step, whose change goes with the square of the vol.
  void advance_slopes(const std::vector<double>& before, const std::vector<double>& after,
                      const std::vector<double>& from, std::vector<double>& to) const {
    const std::size_t count = equation_.knots_.count;
    for (std::size_t i = 1; i + 1 < rows_.size(); ++i) {
      const auto [left, own, right] = rows_[i];
      double* __restrict const row = &to[i * count];
      const double* __restrict const given = &from[i * count];
      const double* __restrict const previous = &to[(i - 1) * count];
      for (std::size_t j = 0; j < count; ++j) row[j] = own * given[j] + left * previous[j];
      const auto [knot, share] = equation_.positions_[i];
      const double by_log_vol = own * 2 * (after[i] - before[i]);
      row[knot] += by_log_vol * (1 - share);
      row[knot + 1] += by_log_vol * share;
    }
    for (std::size_t i = rows_.size() - 2; i > 0; --i) {
      const double right = rows_[i].right;
      double* __restrict const row = &to[i * count];
      const double* __restrict const next = &to[(i + 1) * count];
      for (std::size_t j = 0; j < count; ++j) row[j] += right * next[j];
    }
  }

  void pull_back(std::vector<double>& adjoints) const {
    for (std::size_t i = 1; i < rows_.size(); ++i) adjoints[i] += rows_[i - 1].right * adjoints[i - 1];
    for (std::size_t i = rows_.size() - 1; i > 0; --i) {
      adjoints[i - 1] += rows_[i].left * adjoints[i];
      adjoints[i] *= rows_[i].own;
    }
  }

 private:
  // After elimination.
  struct Row {
    double left = 0, own = 1, right = 0;
  };

  const ForwardEquation& equation_;
  std::vector<Row> rows_;
  double source_ = 0;
};

ForwardEquation::ForwardEquation(StrikeGrid grid, const VolKnots& knots, double duration, u32 steps)
    : grid_(std::move(grid)), knots_(knots), duration_(duration), steps_(steps) {
  for (const double moneyness : grid_.moneyness()) positions_.push_back(knots.position(moneyness));
}

void ForwardEquation::solve(std::span<const double> log_vols, std::vector<double>& values,
                            std::vector<double>* slopes) const {
  const ImplicitStep step(*this, log_vols);
  std::vector<double> middle(values.size());
  std::vector<double> middle_slopes(slopes != nullptr ? values.size() * knots_.count : 0);
  if (slopes != nullptr) *slopes = middle_slopes;
  for (u32 i = 0; i < steps_; ++i) {
    step.advance(values, middle);
    if (slopes != nullptr) step.advance_slopes(values, middle, *slopes, middle_slopes);
    step.advance(middle, values);
    if (slopes != nullptr) {
      step.advance_slopes(middle, values, middle_slopes, *slopes);
      extrapolate(*slopes, middle_slopes);
    }
    extrapolate(values, middle);
  }
}

void ForwardEquation::pull_back(std::span<const double> log_vols, std::vector<double>& adjoints) const {
  const ImplicitStep step(*this, log_vols);
  for (u32 i = 0; i < steps_; ++i) {
    step.pull_back(adjoints);
    const std::vector<double> middle = adjoints;
    step.pull_back(adjoints);
    extrapolate(adjoints, middle);
  }
}

}  // namespace lockstep
