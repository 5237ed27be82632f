// The Heston call on QuantLib's Monte Carlo engine, with the same scheme: QE with martingale correction.
#include <ql/exercise.hpp>
#include <ql/pricingengines/vanilla/mceuropeanhestonengine.hpp>
#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/daycounters/actual365fixed.hpp>

#include "bench/timing.hpp"

namespace lockstep::bench {
namespace {

namespace ql = QuantLib;
using ql::ext::make_shared;

constexpr int paths = 1 << 13;

double price(const HestonCall& call) {
  const ql::Date today(15, ql::June, 2026);
  ql::Settings::instance().evaluationDate() = today;
  const auto curve = [&](double rate) {
    return ql::Handle<ql::YieldTermStructure>(make_shared<ql::FlatForward>(today, rate, ql::Actual365Fixed()));
  };
  const auto process = make_shared<ql::HestonProcess>(
      curve(call.rate), curve(0), ql::Handle<ql::Quote>(make_shared<ql::SimpleQuote>(call.spot)), call.v0, call.kappa,
      call.theta, call.sigma, call.rho, ql::HestonProcess::QuadraticExponentialMartingale);
  ql::VanillaOption option(make_shared<ql::PlainVanillaPayoff>(ql::Option::Call, call.strike),
                           make_shared<ql::EuropeanExercise>(today + static_cast<int>(365 * call.expiry)));
  option.setPricingEngine(
      ql::MakeMCEuropeanHestonEngine<ql::PseudoRandom>(process).withSteps(call.steps).withSamples(paths).withSeed(1));
  return option.NPV();
}

const bool registered = [] {
  add("heston/peer_quantlib/2^13",
      [](benchmark::State& state) { measure(state, double{paths} * HestonCall().steps, [] { return price({}); }); });
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
