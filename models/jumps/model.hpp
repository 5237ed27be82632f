// Jumps for the host: their parameters, their moments and their steps.
#pragma once

#include <map>

#include "lockstep/market.hpp"
#include "models/common/moments.hpp"
#include "models/common/poisson.hpp"
#include "models/jumps/step.hpp"
#include "models/process/diffusion.hpp"
#include "models/process/parameter.hpp"

namespace lockstep {

template <>
inline constexpr std::tuple parameters<Jumps> = {
    parameter("intensity", &Jumps::intensity, {.quantity = Quantity::per_year, .can_be_fitted = true}),
    parameter("mean", &Jumps::mean, {.quantity = Quantity::log_size, .can_be_fitted = true}),
    parameter("vol", &Jumps::vol, {.quantity = Quantity::vol, .can_be_fitted = true})};

// What so long a time of them adds to the variance of the log of the price.
inline double jump_variance(const Jumps& jumps, double time) {
  return jumps.intensity * time * (jumps.mean * jumps.mean + jumps.vol * jumps.vol);
}

// Likewise to the log of the mean of a power of the price.
inline double jump_cumulant(const Jumps& jumps, double power, double time) {
  return jumps.intensity * time * (exp(power * (jumps.mean + power * jumps.vol * jumps.vol / 2)) - 1);
}

inline double jump_tail_variance(const Jumps& jumps, double power, double time) {
  if (jumps.intensity == 0) return 0;
  return lognormal_tail_variance([&](double order) { return jump_cumulant(jumps, order, time); }, power);
}

// Those of a currency pair, under the measure of its base currency.
inline Jumps seen_from_base(const Jumps& jumps) {
  const double variance = jumps.vol * jumps.vol;
  return {
      .intensity = jumps.intensity * exp(jumps.mean + variance / 2), .mean = jumps.mean + variance, .vol = jumps.vol};
}

inline double least_jump_steps_per_year(const Jumps& jumps) { return jumps.intensity / JumpStep::most_expected; }

// Only a bridge needs steps: it would see a jump too late.
inline double jump_steps_per_year(const Jumps& jumps, const GridRequest& request) {
  if (!request.is_continuous) return 0;
  return max(request.steps_per_year / min(request.end, 1.0), min(128 * jumps.intensity, 4096.0));
}

// A count has no derivative on a path.
inline BumpedParameter bumped_intensity(const Jumps& jumps) {
  return {.key = "jumps.intensity", .step = 0.2 * max(jumps.intensity, 0.05), .margin = jumps.intensity};
}

// Steps that expect as many jumps share their thresholds.
class JumpWriter {
 public:
  JumpWriter(const Jumps& jumps, StepTables& tables) : jumps_(jumps), tables_(tables) {}

  // The step that ends with the jumps of so long a time.
  JumpStep step_over(double time) {
    const auto [found, is_new] = starts_.try_emplace(jumps_.intensity * time);
    if (is_new) found->second = tables_.append(poisson_thresholds(found->first));
    return {.mean = jumps_.mean,
            .vol = jumps_.vol,
            .first_threshold = tables_[found->second],
            .thresholds = found->second + 1};
  }

 private:
  const Jumps& jumps_;
  StepTables& tables_;
  std::map<double, u64> starts_;  // by the number expected
};

}  // namespace lockstep
