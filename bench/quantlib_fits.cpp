// QuantLib's fits of Heston and Bates, from the first of our starts, and its leverage function.
#include <ql/experimental/models/hestonslvmcmodel.hpp>
#include <ql/math/optimization/levenbergmarquardt.hpp>
#include <ql/models/equity/batesmodel.hpp>
#include <ql/models/equity/hestonmodelhelper.hpp>
#include <ql/models/marketmodels/browniangenerators/mtbrowniangenerator.hpp>
#include <ql/pricingengines/vanilla/batesengine.hpp>
#include <ql/termstructures/volatility/equityfx/localconstantvol.hpp>

#include "bench/quantlib.hpp"
#include "bench/quotes.hpp"
#include "bench/timing.hpp"

namespace lockstep::bench {
namespace {

constexpr int laguerre_nodes = 64;

// Returns the root mean square of its errors in vol.
double fit(ql::CalibratedModel& model, const ql::ext::shared_ptr<ql::PricingEngine>& engine) {
  std::vector<ql::ext::shared_ptr<ql::CalibrationHelper>> helpers;
  for (const auto& [days, strike, vol] : QuotedMarket::surface()) {
    const auto helper = make_shared<ql::HestonModelHelper>(
        ql::Period(days, ql::Days), ql::NullCalendar(), QuotedMarket::spot, strike, quote(vol),
        curve(QuotedMarket::rate), curve(0), ql::BlackCalibrationHelper::ImpliedVolError);
    helper->setPricingEngine(engine);
    helpers.emplace_back(helper);
  }
  ql::LevenbergMarquardt method;
  model.calibrate(helpers, method, {400, 40, 1e-8, 1e-8, 1e-8});
  double squares = 0;
  for (const auto& helper : helpers) squares += std::pow(helper->calibrationError(), 2);
  return std::sqrt(squares / static_cast<double>(helpers.size()));
}

auto heston_model(double v0, double kappa, double theta, double sigma, double rho) {
  return make_shared<ql::HestonModel>(make_shared<ql::HestonProcess>(
      curve(QuotedMarket::rate), curve(0), quote(QuotedMarket::spot), v0, kappa, theta, sigma, rho));
}

double fit_heston() {
  const auto model = heston_model(0.1, 1, 0.06, 0.5, -0.6);
  return fit(*model, make_shared<ql::AnalyticHestonEngine>(model, laguerre_nodes));
}

double fit_bates() {
  const auto model = make_shared<ql::BatesModel>(make_shared<ql::BatesProcess>(
      curve(QuotedMarket::rate), curve(0), quote(QuotedMarket::spot), 0.1, 1, 0.06, 0.5, -0.6, 0.2, -0.24, 0.19));
  return fit(*model, make_shared<ql::BatesEngine>(model, laguerre_nodes));
}

constexpr int peer_particles = 1 << 14;

double find_leverage() {
  const HestonCall keys;
  const ql::HestonSLVMCModel model(
      ql::Handle<ql::LocalVolTermStructure>(
          make_shared<ql::LocalConstantVol>(today(), leveraged_vol, ql::Actual365Fixed())),
      ql::Handle<ql::HestonModel>(heston_model(keys.v0, keys.kappa, keys.theta, keys.sigma, keys.rho)),
      make_shared<ql::MTBrownianGeneratorFactory>(1), today() + 365, keys.steps, 64, peer_particles);
  return model.leverageFunction()->localVol(0.5, QuotedMarket::spot);
}

const bool registered = [] {
  for (const auto& [name, fit_one] : {std::pair("fit_heston", &fit_heston), {"fit_bates", &fit_bates}}) {
    add(std::string(name) + "/peer_quantlib", [fit_one = fit_one](benchmark::State& state) {
      ql::Settings::instance().evaluationDate() = today();
      for ([[maybe_unused]] auto iteration : state) state.counters["rms_error"] = fit_one();
    });
  }
  add("leverage/peer_quantlib/2^14", [](benchmark::State& state) {
    ql::Settings::instance().evaluationDate() = today();
    measure(state, double{peer_particles} * HestonCall().steps, find_leverage);
  });
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
