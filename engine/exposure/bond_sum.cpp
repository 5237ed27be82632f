// Bonds whose exposures B lie close together are exp(-B x) at the middle one, times a short series in x.
#include "engine/exposure/bond_sum.hpp"

#include "engine/market/short_rate.hpp"
#include "engine/program/builder.hpp"

namespace lockstep {
namespace {

constexpr double furthest_deviations = 8;
constexpr double widest_exponent = 2;  // of a bond against the middle one, that far out
constexpr double series_error = 1e-9;  // likewise, as a share of the bonds' values

struct ExposedBond {
  double exposure;
  double value;  // where x is 0
};

// `reach` is the furthest x.
Expr series_for(std::span<const ExposedBond> bonds, Expr x, double reach) {
  const double middle = (bonds.front().exposure + bonds.back().exposure) / 2;
  std::vector<double> terms;
  for (const ExposedBond& bond : bonds) terms.push_back(bond.value);
  std::vector<double> coefficients;
  for (double bound = 1; bound > series_error;) {
    const auto order = static_cast<double>(coefficients.size() + 1);
    double& sum = coefficients.emplace_back();
    for (std::size_t i = 0; i < bonds.size(); ++i)
      sum += std::exchange(terms[i], terms[i] * (middle - bonds[i].exposure) / order);
    bound *= (middle - bonds.front().exposure) * reach / order;
  }
  Expr sum = coefficients.back();
  for (std::size_t k = coefficients.size() - 1; k-- > 0;) sum = Expr::of(Op::fma, sum, x, coefficients[k]);
  return middle == 0 ? sum : exp(-middle * x) * sum;
}

}  // namespace

Expr bond_sum(std::vector<TimedValue> bonds, u32 currency, PathPoint& now) {
  const Expr x = bonds.empty() ? 0 : now.rate_excess(currency);
  if (x.number()) {
    double sum = 0;
    for (const TimedValue bond : bonds) sum += bond.value;
    return sum;
  }
  const MarketData& market = now.market();
  const HullWhiteModel& model = rate_model_of(market.assets[market.short_rate(currency)]);
  const double y = model.rate_variance_at(now.time());
  std::ranges::stable_sort(bonds, {}, &TimedValue::time);
  std::vector<ExposedBond> exposed;
  for (auto next = bonds.begin(); next != bonds.end();) {
    const double maturity = next->time;
    double value = 0;
    for (; next != bonds.end() && !is_before(maturity, next->time); ++next) value += next->value;
    const double exposure = bond_exposure(model.reversion(), max(maturity - now.time(), 0.0));
    exposed.push_back({exposure, value * exp(*bond_surprise_in_logs(exposure, 0, y).number())});
  }
  const double reach = furthest_deviations * sqrt(y) + y * now.time();  // with the most that its mean can be
  Expr sum = 0;
  for (auto first = exposed.begin(); first != exposed.end();) {
    const auto end = std::find_if(first, exposed.end(), [&](const ExposedBond& bond) {
      return (bond.exposure - first->exposure) * reach > 2 * widest_exponent;
    });
    sum = plus(sum, series_for({first, end}, x, reach));
    first = end;
  }
  return sum;
}

}  // namespace lockstep
