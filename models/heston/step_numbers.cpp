// The numbers of Heston's steps, and their slopes. docs/models.md has the formulas.
#include <array>

#include "models/common/decay.hpp"
#include "models/heston/model.hpp"

namespace lockstep {

HestonStep heston_step(const Heston& model, double carry, double time, bool for_single) {
  using Linear = HestonStep::Linear;
  const auto [v0, kappa, theta, sigma, rho] = model;
  const double x = kappa * time;
  const double decay = exp(-x);
  const double span = time * mean_decay(x);  // (1 - decay) / kappa
  // The floors keep every root and quotient in range when the variance is 0.
  const double least = for_single ? 1e-9 : 0;
  const Linear mean = {decay, max(theta * kappa * span + 1e-40, least)};
  const Linear spread = {decay * span, max(theta * kappa * span * span / 2 + 1e-80, least * least)};

  // These weights give the integral its exact mean, however fast the variance reverts.
  const double weight = span / (1 + decay);
  const Linear integral = {weight, theta * max(time - 2 * weight, 0.0)};
  const double gain = 2 / (1 + decay);
  const double exposure = rho * gain - sigma * weight * rho * rho / 2;

  // What the surprise does not explain of the correlated part goes with the independent part.
  const Linear unexplained = {weight * (1 + decay) - gain * gain * spread.slope,
                              integral(mean.constant) - gain * gain * spread.constant};
  const double free = 1 - rho * rho;
  return {.carry = carry,
          .tilt = sigma > 0 ? exposure / sigma : 0,
          .mean = mean,
          .spread = spread,
          .rho = rho,
          .rho_complement = sqrt(free),
          .sigma = sigma,
          .minus_half_sigma_squared = -sigma * sigma / 2,
          .exposure = exposure,
          .half_exposure_squared = exposure * exposure / 2,
          .twice_exposure = 2 * exposure,
          .quarter_sigma = sigma / 4,
          .gaussian = {free * weight + rho * rho * unexplained.slope,
                       free * integral.constant + rho * rho * unexplained.constant},
          .gaussian_by_next = free * weight,
          .integral = integral};
}

namespace {

// By central differences.
HestonSlopes::By slopes_by(double Heston::*parameter, const Heston& model, double time) {
  const double step = difference_step(model.*parameter);
  // Below 0, kappa and theta would meet the step's floors.
  const double centre = parameter != &Heston::rho && model.*parameter < step ? step : 0;
  std::array<HestonStep, 2> sides = {};
  for (const int side : {0, 1}) {
    Heston moved = model;
    moved.*parameter += centre + (side == 0 ? -step : step);
    sides.at(side) = heston_step(moved, 0, time);
  }
  const auto slope = [&](double HestonStep::*number) { return (sides[1].*number - sides[0].*number) / (2 * step); };
  const auto slopes = [&](HestonStep::Linear HestonStep::*line) {
    return HestonStep::Linear{((sides[1].*line).slope - (sides[0].*line).slope) / (2 * step),
                              ((sides[1].*line).constant - (sides[0].*line).constant) / (2 * step)};
  };
  return {.mean = slopes(&HestonStep::mean),
          .spread = slopes(&HestonStep::spread),
          .gaussian = slopes(&HestonStep::gaussian),
          .integral = slopes(&HestonStep::integral),
          .gaussian_by_next = slope(&HestonStep::gaussian_by_next),
          .exposure = slope(&HestonStep::exposure)};
}

HestonSlopes slopes_over(const Heston& model, double time) {
  const double complement = sqrt(1 - model.rho * model.rho);
  return {.kappa = slopes_by(&Heston::kappa, model, time),
          .theta = slopes_by(&Heston::theta, model, time),
          .sigma = slopes_by(&Heston::sigma, model, time),
          .rho = slopes_by(&Heston::rho, model, time),
          .inverse_rho_complement = complement > 0 ? 1 / complement : 0,
          .inverse_sigma = model.sigma > 0 ? 1 / model.sigma : 0};
}

}  // namespace

void HestonModel::write_steps(const StepWriter& writer) const {
  for (std::size_t i = 0; i < writer.size(); ++i)
    writer.steps.put(i, heston_step(keys, writer.carries[i], writer.length(i), writer.for_single));
}

// Steps of all but the same length share them.
void HestonModel::write_slopes(std::span<const double> times, StepColumn slopes) const {
  HestonSlopes last = {};
  double last_length = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double length = times[i] - (i == 0 ? 0 : times[i - 1]);
    if (abs(length - last_length) >= 1e-9 * length) last = slopes_over(keys, last_length = length);
    slopes.put(i, last);
  }
}

}  // namespace lockstep
