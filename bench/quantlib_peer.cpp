// QuantLib's Monte Carlo engines: the Asian, the Bermudan put, and the Heston call by the same scheme as ours.
#include <ql/exercise.hpp>
#include <ql/pricingengines/asian/mc_discr_arith_av_price.hpp>
#include <ql/pricingengines/vanilla/mcamericanengine.hpp>
#include <ql/pricingengines/vanilla/mceuropeanhestonengine.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>

#include "bench/quantlib.hpp"
#include "bench/timing.hpp"

namespace lockstep::bench {
namespace {

constexpr int paths = 1 << 13;

auto black_scholes(double spot, double rate, double vol) {
  ql::Settings::instance().evaluationDate() = today();
  return make_shared<ql::BlackScholesMertonProcess>(
      quote(spot), curve(0), curve(rate),
      ql::Handle<ql::BlackVolTermStructure>(
          make_shared<ql::BlackConstantVol>(today(), ql::NullCalendar(), vol, ql::Actual365Fixed())));
}

// Its fixings must be dates, so they are the days nearest to ours.
double price_asian(const Asian& asian) {
  std::vector<ql::Date> fixings(asian.steps);
  for (int i = 0; i < asian.steps; ++i) fixings[i] = today() + std::lround(365 * asian.expiry * (i + 1) / asian.steps);
  ql::DiscreteAveragingAsianOption option(ql::Average::Arithmetic, 0, 0, fixings,
                                          make_shared<ql::PlainVanillaPayoff>(ql::Option::Call, asian.strike),
                                          make_shared<ql::EuropeanExercise>(fixings.back()));
  option.setPricingEngine(
      ql::MakeMCDiscreteArithmeticAPEngine<ql::PseudoRandom>(black_scholes(asian.spot, asian.rate, asian.vol))
          .withBrownianBridge(false)
          .withSamples(paths)
          .withSeed(1));
  return option.NPV();
}

// The terms of bench/jobs/bermudan_put.yaml, with as many paths for pricing, and 2^17 for its regression.
double price_put() {
  const auto process = black_scholes(36, 0.06, 0.2);
  ql::VanillaOption option(make_shared<ql::PlainVanillaPayoff>(ql::Option::Put, 40),
                           make_shared<ql::AmericanExercise>(today(), today() + 365));
  option.setPricingEngine(ql::MakeMCAmericanEngine<ql::PseudoRandom>(process)
                              .withSteps(50)
                              .withSamples(1 << 20)
                              .withCalibrationSamples(1 << 17)
                              .withSeed(1));
  return option.NPV();
}

double price(const HestonCall& call) {
  ql::Settings::instance().evaluationDate() = today();
  const auto process =
      make_shared<ql::HestonProcess>(curve(call.rate), curve(0), quote(call.spot), call.v0, call.kappa, call.theta,
                                     call.sigma, call.rho, ql::HestonProcess::QuadraticExponentialMartingale);
  ql::VanillaOption option(make_shared<ql::PlainVanillaPayoff>(ql::Option::Call, call.strike),
                           make_shared<ql::EuropeanExercise>(today() + static_cast<int>(365 * call.expiry)));
  option.setPricingEngine(
      ql::MakeMCEuropeanHestonEngine<ql::PseudoRandom>(process).withSteps(call.steps).withSamples(paths).withSeed(1));
  return option.NPV();
}

const bool registered = [] {
  add("asian/peer_quantlib/2^13",
      [](benchmark::State& state) { measure(state, double{paths} * Asian().steps, [] { return price_asian({}); }); });
  add("heston/peer_quantlib/2^13",
      [](benchmark::State& state) { measure(state, double{paths} * HestonCall().steps, [] { return price({}); }); });
  add("bermudan/peer_quantlib/2^20", [](benchmark::State& state) {
    // One call takes so long that a warm-up would change nothing.
    for ([[maybe_unused]] auto iteration : state) state.counters["price"] = price_put();
    state.counters["steps"] = {50 * 0x1p20, benchmark::Counter::kIsIterationInvariantRate};
  });
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
