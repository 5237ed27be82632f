// Stochastic local volatility: Heston's step, with the price's vol multiplied by a leverage L(t, S).
//
// Let M = a + b Z be the step's integral of the root of the variance against the price's Brownian motion, where the
// variance's normal gives a, and let I be the integral of the variance. The log return takes L M, and Milstein's term
// g (M^2 - I) / 2, where g is L times its slope in the log return. Each normal then enters as a quadratic, whose
// correction keeps the forward exactly.
//
// Milstein's term has a variance of its own, which is large where the leverage is steep and the variance high. So L is
// first shrunk until the two terms together have about the variance that the particles assumed.
#pragma once

#include "models/heston/step.hpp"
#include "models/process/table_cells.hpp"

namespace lockstep {

class SlvModel;

// Its one state is the variance.
template <class Number>
struct alignas(step_alignment<Number>) BasicSlvStep {
  using Host = SlvModel;
  static constexpr Dimensions dimensions = {
      .states = 1, .normals = 2, .market_numbers = 2, .is_local = true, .has_table = true};

  Number carry;
  Number offset, scale;  // the position in the table is scale * log return + offset
  // The variance's surprise times `gain` is a. Heston's exposure to that surprise becomes L gain - (L^2 + g) drag.
  Number gain, drag;
  Number inverse_sigma;  // or 0
  BasicHestonStep<Number> heston;
  Number quarter_step, half_gain_squared;
  Number padding = {};
  u64 table;  // where the cells start

  template <class Real>
  LOCKSTEP_INLINE TableReading<Real> leverage_at(Real log_return, const double* tables) const {
    return read_table<Real>(tables + table, fma(log_return, scale, offset));
  }

  template <class Path>
  LOCKSTEP_INLINE auto expected_deviation(const Path& path, const double* tables) const {
    return leverage_at(path.log_return, tables).value * heston.expected_deviation(path, tables);
  }

  template <class Path, class Real, class Own>
  LOCKSTEP_INLINE void advance(Path& path, Real shock, const Own& own, const double* tables) const {
    look_up(path, tables);
    advance_looked_up(path, shock, own);
  }

  template <class Path>
  LOCKSTEP_INLINE void look_up(Path& path, const double* tables) const {
    const auto leverage = leverage_at(path.log_return, tables);
    path.looked_up = {leverage.value, leverage.slope * scale};
  }

  // Its branches depend on the variance, and stay inside the step.
  template <class Path>
  static LOCKSTEP_INLINE bool may_be_rare(const Path& /*path*/) {
    return false;
  }

  template <bool is_ordinary = false, class Path, class Real, class Own>
  LOCKSTEP_INLINE void advance_looked_up(Path& path, Real shock, const Own& own) const {
    const auto [z, z_across] = heston.template rotated<Real>(shock, own(1));
    const Real v = path.states[0];
    const auto at = heston.moments(v);
    const Real surprise = at.surprise(z);
    const auto [tabled, slope] = path.looked_up;
    const Real excess = min(slope * slope * (at.m * quarter_step), Real(0.5));
    const Real leverage = tabled * fma(excess, excess - 1.0, 1.0);  // near 1 / sqrt(1 + 2 excess)
    const Real g = leverage * slope;
    const Real exposure = leverage * fma(leverage + select(at.near_zero, 0.0, slope), -drag, gain);

    Real next = heston.quadratic_branch(at, surprise);
    Real taken_surprise = surprise;
    const Real curvature = fma(at.curvature, exposure, g * at.slope_squared * half_gain_squared);
    Real move = compensated(at.slope * exposure, select(at.near_zero, 0.0, curvature), z);
    if (any(at.near_zero)) {
      const auto branch = [](auto... arguments) { return BasicHestonStep<Number>::exponential_branch(arguments...); };
      const Pair<Real> other =
          sparsely(at.near_zero, branch, at.m, at.root_squared, at.inverse, z, exposure * inverse_sigma);
      next = select(at.near_zero, other.first, next);
      move = select(at.near_zero, other.second, move);
      taken_surprise = select(at.near_zero, (next - at.m) * inverse_sigma, surprise);
    }

    const Real b_squared = heston.rest_variance(v, next);
    const Real deviation = sqrt_moderate(b_squared) * fma(g, taken_surprise * gain, leverage);
    move = move + compensated(deviation, g * b_squared * 0.5, z_across);
    path.log_return = path.log_return + (move + carry);
    path.states[0] = next;

    const Real integral = heston.integral(v + next);
    const Real square = leverage * leverage;
    path.bridge_variance = integral * max(fma(g, move, square), square * 0.25);  // with the leverage at the middle
    path.bridge_skew = fma(g + g, integral, leverage * heston.skew());
  }

 private:
  // a Z + c (Z^2 - 1), less what keeps the forward. Its series is shorter than short_compensator's, and within 1e-8.
  template <class Real>
  static LOCKSTEP_INLINE Real compensated(Real a, Real c, Real z) {
    const Real half_square = a * a * 0.5;
    Real x = c + c;
    Real compensator = fma(fma(fma(x, 0x1.55555p-3, half_square + 0.25), x, half_square), x, half_square);
    if (any_may_exceed(x, short_step)) {
      x = bounded_curvature(x);
      c = x * 0.5;
      compensator = select(short_step < abs(x), long_compensator(half_square, x), compensator);
    }
    return fma(fma(c, z, a), z, -(c + compensator));
  }
};

using SlvStep = BasicSlvStep<double>;

}  // namespace lockstep
