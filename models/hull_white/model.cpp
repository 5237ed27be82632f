// The closed forms of these moments cancel to nothing at a small reversion, so they are integrated by Gauss's rule.
#include "models/hull_white/model.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include "models/common/merge_times.hpp"

namespace lockstep {
namespace {

// Of a product of two exposures, whose reversions are at most `speed` in size. It is exact to rounding.
template <class Function>
double integrate_exposures(const Function& function, double start, double end, double speed) {
  const int panels = 1 + static_cast<int>(speed * (end - start) / 2);
  const double width = (end - start) / panels;
  double sum = 0;
  for (int i = 0; i < panels; ++i)
    sum += boost::math::quadrature::gauss<double, 10>::integrate(function, start + i * width, start + (i + 1) * width);
  return sum;
}

// Of a step's interest to a move of the rate at a random moment within it.
double mean_exposure(double reversion, double length) {
  const auto exposure = [&](double life) { return bond_exposure(reversion, life); };
  return integrate_exposures(exposure, 0, length, abs(reversion)) / length;
}

}  // namespace

double rate_variance_after(double before, double reversion, double vol, double length) {
  return before * exp(-2 * reversion * length) + vol * vol * bond_exposure(2 * reversion, length);
}

double residual_covariance(double first_reversion, double second_reversion, double length) {
  const double first_mean = mean_exposure(first_reversion, length);
  const double second_mean = mean_exposure(second_reversion, length);
  const auto product = [&](double life) {
    return (bond_exposure(first_reversion, life) - first_mean) * (bond_exposure(second_reversion, life) - second_mean);
  };
  return integrate_exposures(product, 0, length, max(abs(first_reversion), abs(second_reversion)));
}

double HullWhiteModel::vol_before(double time) const {
  const auto has_ended = [&](TimedValue vol) { return is_before(vol.time, time); };
  return std::partition_point(vols_.begin(), vols_.end() - 1, has_ended)->value;
}

double HullWhiteModel::rate_variance_at(double time) const {
  double y = 0;
  double start = 0;
  for (auto next = vols_.begin(); start < time; ++next) {
    const double end = next + 1 == vols_.end() ? time : min(next->time, time);
    y = rate_variance_after(y, reversion_, next->value, end - start);
    start = end;
  }
  return y;
}

double HullWhiteModel::bond_variance(double time, double maturity) const {
  const auto squared_exposure = [&](double now) {
    const double exposure = bond_exposure(reversion_, maturity - now);
    return exposure * exposure;
  };
  double sum = 0;
  double start = 0;
  for (auto next = vols_.begin(); start < time; ++next) {
    const double end = next + 1 == vols_.end() ? time : min(next->time, time);
    sum += next->value * next->value * integrate_exposures(squared_exposure, start, end, abs(reversion_));
    start = end;
  }
  return sum;
}

// A bridge takes the drift to be constant within a step. The rate moves so little that a few steps make it so.
double HullWhiteModel::steps_per_year(const GridRequest& request) const {
  return request.is_continuous ? request.steps_per_year / 16 : 0;
}

void HullWhiteModel::add_knots(const GridRequest& /*request*/, std::vector<double>& knots) const {
  merge_before_end(knots, vols().first(vols_.size() - 1), &TimedValue::time);
}

// The drifts are those at which the mean of the step's discount, and of any bond at its end, is their price at its
// start. Training paths set out before today, and the rate waits for them.
void HullWhiteModel::write_steps(const StepWriter& writer) const {
  double y = 0;
  double length = 0, exposure = 0, mean = 0, residual = 0;  // daily steps have few lengths
  for (std::size_t i = 0; i < writer.size(); ++i) {
    if (!is_future(writer.times[i])) continue;
    if (abs(writer.length(i) - length) > 1e-12 * length) {
      length = writer.length(i);
      exposure = bond_exposure(reversion_, length);
      mean = mean_exposure(reversion_, length);
      residual = residual_covariance(reversion_, reversion_, length);
    }
    const double vol = vol_before(writer.times[i]);
    const double interest_drift = (exposure * exposure * y + vol * vol * (mean * mean * length + residual)) / 2;
    const double rate_drift = exposure * ((1 - reversion_ * exposure) * y + vol * vol * exposure / 2);
    y = rate_variance_after(y, reversion_, vol, length);
    writer.steps.put(i, HullWhiteStep{.exposure = exposure,
                                      .interest_drift = interest_drift,
                                      .interest_loading = vol * sqrt(length) * mean,
                                      .residual_loading = vol * sqrt(residual),
                                      .drift = rate_drift + reversion_ * interest_drift,
                                      .deviation = vol * sqrt(length),
                                      .reversion = reversion_,
                                      .variance = y});
  }
}

}  // namespace lockstep
