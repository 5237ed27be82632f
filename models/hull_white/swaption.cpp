// Jamshidian's decomposition (1989), solved for Bachelier's price of the option that is out of the money.
#include "models/hull_white/swaption.hpp"

#include <boost/math/tools/toms748_solve.hpp>

#include "models/hull_white/exposure.hpp"
#include "numerics/normal.hpp"

namespace lockstep {
namespace {

// To the last bits, since risk takes differences of it.
template <class Function>
std::optional<double> root_between(const Function& function, double low, double high) {
  if (!(function(low) * function(high) <= 0)) return std::nullopt;
  std::uintmax_t tries = 200;
  const auto is_close = [](double a, double b) { return abs(a - b) <= 1e-15 * max(abs(a), 1e-3); };
  return boost::math::tools::toms748_solve(function, low, high, is_close, tries).first;
}

struct CouponBond {
  std::vector<double> forwards, exposures;  // of its payments

  // `side` is 1 for a put at par, which is a payer swaption, and -1 for a call. `deviation` is that of x.
  double option(double side, double deviation) const {
    const auto above_par = [&](double z) {
      double sum = -1;
      for (std::size_t i = 0; i < forwards.size(); ++i)
        sum += forwards[i] * exp(-exposures[i] * deviation * (z + exposures[i] * deviation / 2));
      return sum;
    };
    constexpr double furthest = 12;
    const double at_par =
        root_between(above_par, -furthest, furthest).value_or(above_par(0) > 0 ? furthest : -furthest);
    double value = normal_cdf(-side * at_par);
    for (std::size_t i = 0; i < forwards.size(); ++i)
      value -= forwards[i] * normal_cdf(-side * (at_par + exposures[i] * deviation));
    return side * value;
  }
};

}  // namespace

std::optional<double> implied_rate_variance(const std::vector<FixedPayment>& payments, std::optional<double> strike,
                                            double expiry, double normal_vol, double reversion) {
  double annuity = 0;
  for (const FixedPayment& payment : payments) annuity += payment.accrual * payment.discount;
  const double forward = (1 - payments.back().discount) / annuity;
  const double coupon = strike.value_or(forward);
  CouponBond bond;
  for (const auto [life, accrual, discount] : payments) {
    bond.forwards.push_back(coupon * accrual * discount);
    bond.exposures.push_back(bond_exposure(reversion, life));
  }
  bond.forwards.back() += payments.back().discount;

  const double deviation = normal_vol * sqrt(expiry);
  const double distance = abs(coupon - forward) / deviation;
  if (!(distance < 6)) return std::nullopt;
  const double price =
      annuity * deviation * (normal_density_at_0 * exp(-distance * distance / 2) - distance * normal_cdf(-distance));
  const double side = coupon < forward ? -1 : 1;
  const double guess = deviation * annuity / bond.exposures.back();
  const std::optional<double> found =
      root_between([&](double trial) { return bond.option(side, trial) - price; }, guess / 16, guess * 16);
  return found ? std::optional(*found * *found) : std::nullopt;
}

}  // namespace lockstep
