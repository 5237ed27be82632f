// Lewis's integral (2001), less that of Black's formula at a variance which suits the model.
//
// The difference has no poles, so the trapezoid rule's only error is that it adds the differences of the prices at
// moneynesses a whole period, 2 pi / step, away. The step is halved until those half a period away are small. All
// strikes share the nodes, which go on until the function has decayed.
#include "engine/calibration/fourier_prices.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_nodes = 1 << 14;

// The integrand without the strike's phase, and then its slopes.
struct FourierNode {
  static constexpr std::size_t size = 1 + most_fit_numbers;

  std::array<double, size> real, imaginary;
};

class Integrand {
 public:
  Integrand(const Model& model, double time, double given_variance) : model_(model), at_{0, time, given_variance} {
    std::array<Complex, most_fit_numbers> slopes;
    variance_ = max(exponent_of(model, at_, slopes.data()).value.real / at_.lognormal_factor(), 1e-12);
  }

  double control_variance() const { return variance_; }

  // `tail` gets a bound on the integral from here on.
  FourierNode at(double u, double& tail) {
    at_.u = u;
    std::array<Complex, most_fit_numbers> slopes;
    const Exponent exponent = exponent_of(model_, at_, slopes.data());
    const double scale = 0.5 / at_.lognormal_factor();
    const double control = exp(max(at_.lognormal_factor() * variance_, -100.0));
    const double modulus = exp(exponent.value.real);
    const Complex function = scale * modulus * rotation(exponent.value.imaginary);
    tail = (control + (exponent.bound == exponent.value.real ? modulus : exp(exponent.bound))) / (u + 0.5);
    FourierNode node = {{function.real - scale * control}, {function.imaginary}};
    for (std::size_t k = 0; k < slopes.size(); ++k) {
      const Complex slope = function * slopes[k];
      node.real[k + 1] = slope.real;
      node.imaginary[k + 1] = slope.imaginary;
    }
    return node;
  }

 private:
  const Model& model_;
  FourierPoint at_;
  double variance_;
};

// The difference of the prices half a period from the forward, given nodes of which the first counts half.
double alias(const std::vector<FourierNode>& nodes, double step) {
  double sum = -nodes.front().real[0] / 2;
  for (std::size_t j = 0; j < nodes.size(); ++j) sum += j % 2 == 0 ? nodes[j].real[0] : -nodes[j].real[0];
  return abs(sum) * step / pi;
}

std::vector<FourierNode> with_midpoints(const std::vector<FourierNode>& nodes, double step, Integrand& integrand) {
  std::vector<FourierNode> finer;
  finer.reserve(2 * nodes.size());
  double tail = 0;
  for (const FourierNode& node : nodes) {
    finer.push_back(node);
    finer.push_back(integrand.at(static_cast<double>(finer.size()) * step / 2, tail));
  }
  return finer;
}

FourierPrice integrate(const std::vector<FourierNode>& nodes, double step, double moneyness, double control_variance) {
  const Complex turn = rotation(-step * moneyness);
  std::array<double, FourierNode::size> sums = {};
  for (std::size_t k = 0; k < sums.size(); ++k) sums[k] = -nodes.front().real[k] / 2;
  Complex phase = {1, 0};
  for (const FourierNode& node : nodes) {
    for (std::size_t k = 0; k < sums.size(); ++k)
      sums[k] += phase.real * node.real[k] - phase.imaginary * node.imaginary[k];
    phase = phase * turn;
  }
  const double scale = exp(moneyness / 2) * step / pi;
  FourierPrice price = {time_value(moneyness, control_variance) + scale * sums[0], {}};
  for (std::size_t k = 0; k < price.slopes.size(); ++k) price.slopes[k] = scale * sums[k + 1];
  return price;
}

}  // namespace

std::vector<FourierPrice> fourier_prices(const Model& model, const SmileQuotes& smile, double given_variance,
                                         double accuracy) {
  Integrand integrand(model, smile.expiry, given_variance);
  double furthest = 0;
  for (const VolQuote& quote : smile.quotes) furthest = max(furthest, quote.weight > 0 ? abs(quote.moneyness) : 0);
  double step = pi / (1.5 * furthest + 5 * sqrt(integrand.control_variance()));
  std::vector<FourierNode> nodes;
  for (double tail = 1; tail > 10 * accuracy && nodes.size() < most_nodes;)
    nodes.push_back(integrand.at(static_cast<double>(nodes.size()) * step, tail));
  // Prices fall at least exponentially with the distance, and a whole period is half as far again from every quote.
  const double small_alias = 0.3 * exp(log(accuracy) / 1.6);
  for (; 2 * nodes.size() <= most_nodes && alias(nodes, step) > small_alias; step /= 2)
    nodes = with_midpoints(nodes, step, integrand);

  std::vector<FourierPrice> prices;
  prices.reserve(smile.quotes.size());
  for (const VolQuote& quote : smile.quotes)
    prices.push_back(integrate(nodes, step, quote.moneyness, integrand.control_variance()));
  return prices;
}

}  // namespace lockstep
