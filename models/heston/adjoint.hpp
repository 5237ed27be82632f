// The adjoint of a Heston step.
#pragma once

#include "models/heston/step.hpp"
#include "models/process/adjoint.hpp"
#include "numerics/normal.hpp"

namespace lockstep {

// The derivatives of a step's numbers by the model's parameters. Through them each path adds up four adjoints of its
// own, where those of the step's numbers would have to be summed across paths at every step.
struct alignas(16) HestonSlopes {
  struct By {
    HestonStep::Linear mean, spread, gaussian, integral;
    double gaussian_by_next, exposure;
  };

  By kappa, theta, sigma, rho;
  double inverse_rho_complement, inverse_sigma;  // 0 where there is none
};

namespace detail {

// What a branch passes back.
template <class Real>
struct BranchAdjoints {
  Real m, s2, root_squared, z, sigma, exposure;
};

template <class Real>
LOCKSTEP_INLINE BranchAdjoints<Real> reverse_quadratic(const HestonStep& step, const HestonStep::Moments<Real>& at,
                                                       Real z, Real move_bar, Real next_bar) {
  const Real hermite = fma(z, z, -1.0);
  const Real surprise = fma(at.slope, z, at.curvature * hermite);
  const Real surprise_bar = fma(next_bar, step.sigma, move_bar * step.exposure);
  const Pair<Real> slopes = quadratic_compensator_slopes(at.slope_squared * step.half_exposure_squared,
                                                         select(at.near_zero, 0.0, at.curvature * step.twice_exposure));
  const Real half_square_bar = -(move_bar * slopes.first);
  const Real twice_bar = -(move_bar * slopes.second);
  const Real curvature_bar = fma(surprise_bar, hermite, twice_bar * step.twice_exposure);
  // With q the square of the slope: q = 2 root s2 / (m + root), and the curvature is q sigma / (4 root).
  const Real inverse_sum = at.inverse_norm * at.slope * 0.5;
  const Real by_root = curvature_bar * at.inverse;
  const Real q_bar = fma(surprise_bar * z, at.inverse_norm * (at.m + at.root) * 0.25,
                         fma(half_square_bar, step.half_exposure_squared, by_root * step.quarter_sigma));
  const Real log_q_bar = q_bar * at.slope_squared;
  const Real root_bar = fma(log_q_bar, at.inverse - inverse_sum, -(by_root * at.curvature));
  return {
      .m = fma(-log_q_bar, inverse_sum, next_bar),
      .s2 = q_bar * (at.root + at.root) * inverse_sum,
      .root_squared = root_bar * at.inverse * 0.5,
      .z = surprise_bar * fma(at.curvature + at.curvature, z, at.slope),
      .sigma = fma(next_bar, surprise, by_root * at.slope_squared * 0.25),
      .exposure = fma(move_bar, surprise,
                      fma(at.curvature + at.curvature, twice_bar, at.slope_squared * half_square_bar * step.exposure))};
}

template <class Real>
LOCKSTEP_INLINE BranchAdjoints<Real> reverse_exponential(const HestonStep& step, const HestonSlopes& slopes,
                                                         const HestonStep::Moments<Real>& at, Real z, Real next,
                                                         Real move_bar, Real next_bar) {
  const Real scale = HestonStep::exponential_scale(at.m, at.root_squared, at.inverse);
  const Real x = scale * step.tilt;
  const Real y = fma(at.m, -step.tilt, x);
  const Real inverse_all = 1.0 / ((1.0 - x) * (1.0 - y) * scale);
  const Real y_bar = move_bar * (1.0 - x) * scale * inverse_all;
  const Real x_bar = y_bar - move_bar * (1.0 - y) * scale * inverse_all;
  const Real tilt_bar = fma(move_bar, next, fma(x_bar, scale, -(y_bar * at.m)));
  const Real positive_bar = select(0.0 < next, fma(move_bar, step.tilt, next_bar), 0.0);
  // next = scale * excess, where excess = -log(1 - Phi(z)) - log(scale / m).
  const Real excess = next * (1.0 - x) * (1.0 - y) * inverse_all;
  const Real ratio = scale * at.inverse;
  const Real hazard_rate =
      exp_moderate(min(max(fma(z * -0.5, z, excess), -100.0), 100.0)) * ratio * normal_density_at_0;
  const Real scale_bar = fma(x_bar, step.tilt, positive_bar * (excess - 1.0));
  return {.m = fma(scale_bar, fma(at.root_squared * at.inverse, at.inverse, 1.5),
                   fma(positive_bar, ratio, -(y_bar * step.tilt))),
          .s2 = 0.0,
          .root_squared = -(scale_bar * at.inverse),
          .z = positive_bar * scale * hazard_rate,
          .sigma = -(tilt_bar * (step.tilt * slopes.inverse_sigma)),
          .exposure = tilt_bar * slopes.inverse_sigma};
}

}  // namespace detail

template <>
struct Adjoint<HestonStep> {
  static constexpr bool is_forward_mode = false;
  static constexpr u32 slope_numbers = size_in_doubles<HestonSlopes>;

  template <class Real, u32 most_states, class Own, class Sums>
  static LOCKSTEP_INLINE void reverse(const TakenStep<Real, most_states>& taken, const Own& own,
                                      StepAdjoints<Real, HestonStep>& result, const Sums& sums) {
    const HestonStep& step = step_at<HestonStep, Real>(taken.data.numbers);
    const auto& slopes = *reinterpret_cast<const HestonSlopes*>(taken.data.slopes);
    const auto& after_bar = taken.after_bar;
    const Real move_bar = after_bar.log_return;
    sums.number(0, move_bar);

    const Real v = taken.before.states[0];
    const Real next = taken.after.states[0];
    const auto [z, z_across] = step.rotated<Real>(taken.shock, own(1));
    const HestonStep::Moments<Real> at = step.moments(v);
    const Real rest = step.rest_variance(v, next);
    const Real inverse_deviation = inverse_root(rest);
    // With no pull towards theta, a variance that reaches 0 stays there, on the floors that keep its quotients in
    // range.
    const auto is_alive = 1e-20 < at.m;
    const Real rest_bar =
        select(1e-24 < rest && is_alive, move_bar * 0.5 * fma(z_across, inverse_deviation, -1.0), 0.0);
    const Real across_bar = move_bar * rest * inverse_deviation;
    const Real ends_bar = taken.has_bridge ? after_bar.bridge_variance * step.integral.slope : Real(0.0);
    const Real next_bar = fma(rest_bar, step.gaussian_by_next, after_bar.states[0] + ends_bar);

    detail::BranchAdjoints<Real> bar = detail::reverse_quadratic(step, at, z, move_bar, next_bar);
    if (any(at.near_zero)) {
      const detail::BranchAdjoints<Real> other =
          detail::reverse_exponential(step, slopes, at, z, next, move_bar, next_bar);
      bar = {.m = select(at.near_zero, other.m, bar.m),
             .s2 = select(at.near_zero, other.s2, bar.s2),
             .root_squared = select(at.near_zero, other.root_squared, bar.root_squared),
             .z = select(at.near_zero, other.z, bar.z),
             .sigma = select(at.near_zero, other.sigma, bar.sigma),
             .exposure = select(at.near_zero, other.exposure, bar.exposure)};
    }
    const Real m_bar = select(is_alive, fma(bar.root_squared, at.m + at.m, bar.m), 0.0);
    const Real s2_bar = select(is_alive, fma(bar.root_squared, step.minus_half_sigma_squared, bar.s2), 0.0);
    const auto through_rest = [&](const HestonSlopes::By& by) {
      return fma(rest_bar, fma(next, by.gaussian_by_next, by.gaussian(v)), bar.exposure * by.exposure);
    };
    result.states[0] =
        fma(m_bar, step.mean.slope, fma(s2_bar, step.spread.slope, fma(rest_bar, step.gaussian.slope, ends_bar)));
    result.shock = fma(bar.z, step.rho, across_bar * step.rho_complement);
    Real& kappa_bar = result.parameters[0];
    Real& theta_bar = result.parameters[1];
    Real& sigma_bar = result.parameters[2];
    Real& rho_bar = result.parameters[3];
    kappa_bar = fma(m_bar, slopes.kappa.mean(v), fma(s2_bar, slopes.kappa.spread(v), through_rest(slopes.kappa)));
    theta_bar = fma(m_bar, slopes.theta.mean.constant,
                    fma(s2_bar, slopes.theta.spread.constant, rest_bar * slopes.theta.gaussian.constant));
    sigma_bar = fma(bar.exposure, slopes.sigma.exposure, fma(bar.root_squared * at.s2, -step.sigma, bar.sigma));
    rho_bar = fma(fma(bar.z, z_across, -(across_bar * z)), slopes.inverse_rho_complement, through_rest(slopes.rho));
    if (!taken.has_bridge) return;

    const Real skew_bar = after_bar.bridge_skew + after_bar.bridge_skew;
    kappa_bar = fma(after_bar.bridge_variance, slopes.kappa.integral(v + next),
                    fma(skew_bar, slopes.kappa.integral.slope * step.rho * step.sigma, kappa_bar));
    theta_bar = fma(after_bar.bridge_variance, slopes.theta.integral.constant, theta_bar);
    sigma_bar = fma(skew_bar, step.integral.slope * step.rho, sigma_bar);
    rho_bar = fma(skew_bar, step.integral.slope * step.sigma, rho_bar);
  }
};

}  // namespace lockstep
