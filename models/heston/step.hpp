// Heston's model, by the quadratic-exponential scheme with martingale correction (Andersen 2008).
//
// The paper divides by sigma. Here the variance's surprise is kept in units of sigma, so sigma = 0 and kappa = 0 are
// ordinary values. docs/models.md has the formulas.
#pragma once

#include "models/common/quadratic_gaussian.hpp"
#include "models/process/process.hpp"
#include "numerics/exp.hpp"
#include "numerics/inverse_root.hpp"

namespace lockstep {

class HestonModel;

// Its one state is the variance.
template <class Number>
struct alignas(step_alignment<Number>) BasicHestonStep {
  using Host = HestonModel;
  static constexpr Dimensions dimensions = {.states = 1, .normals = 2, .market_numbers = 1, .parameters = 4};

  // Of the variance v at the step's start.
  struct Linear {
    Number slope, constant;

    template <class Real>
    LOCKSTEP_INLINE Real operator()(Real v) const {
      return fma(v, slope, constant);
    }
  };

  Number carry;
  Number tilt;    // exposure / sigma
  Linear mean;    // of the next variance
  Linear spread;  // its variance, over sigma^2
  Number rho, rho_complement;
  Number sigma, minus_half_sigma_squared;
  Number exposure;  // of the log return to the variance's surprise
  Number half_exposure_squared;
  Number twice_exposure, quarter_sigma;
  Linear gaussian;          // the variance of the rest of the log return, with...
  Number gaussian_by_next;  // ...this times the next variance added
  Number padding = {};      // named, so that equal steps have equal bytes
  Linear integral;          // of the variance over the step, in the sum of its two ends

  // What the variance at a step's start decides. Past psi = 1.5, near zero, the exponential branch takes over. The
  // quadratic one, a (b + z)^2, has root = a b^2. Over sigma, its surprise is slope z + curvature (z^2 - 1).
  template <class Real>
  struct Moments {
    Real m, s2, root_squared;
    decltype(Real() < Real()) near_zero;
    Real inverse;  // 1 / root or, near zero, 1 / m
    Real root, product;
    Real inverse_norm;  // slope / product
    Real slope, slope_squared, curvature;

    LOCKSTEP_INLINE Real surprise(Real z) const { return fma(fma(curvature, z, slope), z, -curvature); }
  };

  template <class Real>
  LOCKSTEP_INLINE Moments<Real> moments(Real v) const {
    const Real m = mean(v);
    const Real s2 = spread(v);
    const Real m2 = m * m;
    const Real root_squared = fma(s2, minus_half_sigma_squared, m2);
    const auto near_zero = root_squared < m2 * 0.25;
    const Real square = select(near_zero, m2, root_squared);
    const Real inverse = inverse_root(square);
    const Real root = square * inverse;
    const Real product = root * s2;
    const Real inverse_norm = inverse_root(product * 0.5 * (m + root));
    const Real slope = product * inverse_norm;
    const Real slope_squared = slope * slope;
    return {.m = m,
            .s2 = s2,
            .root_squared = root_squared,
            .near_zero = near_zero,
            .inverse = inverse,
            .root = root,
            .product = product,
            .inverse_norm = inverse_norm,
            .slope = slope,
            .slope_squared = slope_squared,
            .curvature = slope_squared * inverse * quarter_sigma};
  }

  // The normal that drives the variance, and the one across it. `shock` drives the price, and `own` is independent of
  // it.
  template <class Real>
  LOCKSTEP_INLINE Pair<Real> rotated(Real shock, Real own) const {
    return {fma(shock, rho, own * rho_complement), fma(shock, rho_complement, own * -rho)};
  }

  template <class Real>
  LOCKSTEP_INLINE Real rest_variance(Real v, Real next) const {
    return max(fma(next, gaussian_by_next, gaussian(v)), Format<Real>::negligible);
  }

  // The next variance, unless it is near zero.
  template <class Real>
  LOCKSTEP_INLINE Real quadratic_branch(const Moments<Real>& at, Real surprise) const {
    return abs(fma(surprise, sigma, at.m));
  }

  template <class Path>
  LOCKSTEP_INLINE auto expected_deviation(const Path& path, const double* /*tables*/) const {
    return sqrt(integral(path.states[0] + mean(path.states[0])));
  }

  // How the step's variance changes with the log return.
  LOCKSTEP_INLINE auto skew() const { return 2.0 * integral.slope * rho * sigma; }

  // The mean of the next variance where that is not 0, in the exponential branch.
  template <class Real>
  static LOCKSTEP_INLINE Real exponential_scale(Real m, Real root_squared, Real inverse_m) {
    return fma(-root_squared, inverse_m, m * 1.5);
  }

  template <class Path, class Real, class Own>
  LOCKSTEP_INLINE void advance(Path& path, Real shock, const Own& own, const double* /*tables*/) const {
    const auto [z, z_across] = rotated<Real>(shock, own(1));
    const Real v = path.states[0];
    const Moments<Real> at = moments(v);
    const Real surprise = at.surprise(z);
    Real next = quadratic_branch(at, surprise);
    const Real twice_curvature = select(at.near_zero, 0.0, at.curvature * twice_exposure);
    Real move =
        fma(surprise, exposure, -quadratic_compensator(at.slope_squared * half_exposure_squared, twice_curvature));
    if (any(at.near_zero)) {
      const auto branch = [this](auto... arguments) { return exponential_branch(arguments..., this->tilt); };
      const Pair<Real> other = sparsely(at.near_zero, branch, at.m, at.root_squared, at.inverse, z);
      next = select(at.near_zero, other.first, next);
      move = select(at.near_zero, other.second, move);
    }
    const Real variance = rest_variance(v, next);
    path.log_return = path.log_return + fma(sqrt_moderate(variance), z_across, fma(variance, -0.5, move + carry));
    path.states[0] = next;
    path.bridge_variance = integral(v + next);
    path.bridge_skew = skew();
  }

  // The next variance is 0 or, with a chance of m / scale, exponential with the mean `scale`. Returns it, and the
  // compensated move of the log return that goes with it, given the exposure over sigma.
  template <class Mask, class Real, class Tilt>
  static LOCKSTEP_INLINE Pair<Real> exponential_branch(Mask taken, Real m, Real root_squared, Real inverse_m, Real z,
                                                       const Tilt& tilt) {
    const Real scale = exponential_scale(m, root_squared, inverse_m);
    const Real hazard = horner(coefficients<Real>().normal_hazard, min(max(z, -0.85), 8.0));
    const Real next = scale * at_least(fma(minus_two_log(scale * inverse_m), 0.5, hazard), 0.0);
    // E[exp(tilt next)] = (1 - y) / (1 - x)
    const Real x = scale * tilt;
    const Real y = fma(m, -tilt, x);
    Real move = fma(next - m, tilt, fma(y * y, log_series(y), -(x * x * log_series(x))) * 2.0);
    if (!any_may_exceed(x, short_step)) return {next, move};
    const auto large = taken && short_step < abs(x);
    if (any(large)) move = select(large, fma(minus_two_log((1.0 - y) / (1.0 - x)), 0.5, next * tilt), move);
    return {next, move};
  }
};

using HestonStep = BasicHestonStep<double>;

}  // namespace lockstep
