// Fits to quotes, from a job's terms to its calibration. Each call gets a slightly different job, so none is cached.
#include <fmt/format.h>

#include "bench/quotes.hpp"
#include "bench/timing.hpp"
#include "lockstep/lockstep.hpp"
#include "models/common/black.hpp"

namespace lockstep::bench {
namespace {

constexpr EngineOptions on_one_core = {.device = Device::cpu, .threads = 1};

JobSpec job_on(Asset asset) {
  asset.spot = QuotedMarket::spot;
  return {.market = {.rate = QuotedMarket::rate, .assets = {{"A", std::move(asset)}}}};
}

Quotes surface_quotes() {
  Quotes quotes;
  for (const QuotedMarket::Quote& quote : QuotedMarket::surface())
    quotes.rows.push_back({.expiry = quote.expiry(), .strike = quote.strike, .vol = quote.vol});
  return quotes;
}

// Bids and asks out of the money at 12 expiries, and enough in the money for parity.
Quotes chain_quotes(int count) {
  constexpr std::array days = {7, 14, 30, 60, 91, 182, 273, 365, 547, 730, 1095, 1825};
  const int strikes = count / static_cast<int>(days.size());
  Quotes quotes = {.forwards = Quotes::Forwards::parity};
  for (const int day : days) {
    const double expiry = day / 365.0;
    const double forward = QuotedMarket::spot * std::exp(QuotedMarket::rate * expiry);
    for (int i = 0; i < strikes; ++i) {
      const double deviations = -4 + 6.0 * i / strikes;
      const double strike = forward * std::exp(deviations * 0.25 * std::sqrt(expiry));
      const double middle = QuotedMarket::vol(expiry, strike) + 0.0005 * QuotedMarket::noise(quotes.rows.size());
      for (const double sign : {-1.0, 1.0}) {
        if (sign != out_of_the_money(deviations) && std::abs(deviations) > 0.1) continue;
        const auto price = [&](double vol) {
          return black(forward, strike, vol * vol * expiry, sign) * QuotedMarket::spot / forward;
        };
        quotes.rows.push_back({.expiry = expiry,
                               .strike = strike,
                               .option = sign > 0 ? Option::call : Option::put,
                               .bid = price(middle - 0.001),
                               .ask = price(middle + 0.001)});
      }
    }
  }
  return quotes;
}

void add_fit(const std::string& name, const std::function<Asset()>& make) {
  add(fmt::format("fit_{}/one_core", name), [=](benchmark::State& state) {
    JobSpec spec = job_on(make());
    Engine engine(on_one_core);
    for ([[maybe_unused]] auto iteration : state) {
      spec.market.assets["A"].spot *= 1 + 1e-12;
      const AssetCalibration fit = engine.calibrate(Job(spec)).assets.at("A");
      state.counters["rms_error"] = fit.rms_error;
      if (fit.inside_spread) state.counters["inside_spread"] = *fit.inside_spread;
    }
  });
}

JobSpec leveraged_job() {
  const HestonCall heston;
  return job_on({.model = Slv{heston.v0, heston.kappa, heston.theta, heston.sigma, heston.rho},
                 .quotes = Quotes{.rows = {{.expiry = 1.0, .moneyness = 1, .vol = leveraged_vol}}}});
}

// In vol, over nine strikes within two standard deviations.
double mean_repricing_error(Engine& engine) {
  JobSpec spec = leveraged_job();
  spec.simulation = {.paths = 1 << 21, .generator = Generator::sobol};
  const double forward = QuotedMarket::spot * std::exp(QuotedMarket::rate);
  for (int i = -4; i <= 4; ++i)
    spec.instruments.push_back(
        {.terms = European{i < 0 ? Option::put : Option::call, forward * std::exp(leveraged_vol * i / 2), 1.0}});
  double sum = 0;
  for (std::size_t i = 0; const Row& row : engine.price(Job(spec)).rows) {
    const European& option = std::get<European>(spec.instruments[i++].terms);
    const double variance = implied_variance(forward, option.strike, row.price * forward / QuotedMarket::spot,
                                             option.option == Option::call ? 1 : -1, leveraged_vol * leveraged_vol);
    sum += std::abs(std::sqrt(variance) - leveraged_vol);
  }
  return sum / static_cast<double>(spec.instruments.size());
}

void add_leverage(const char* where, const EngineOptions& options) {
  add(fmt::format("leverage/{}/2^17", where), [=](benchmark::State& state) {
    if (options.device == Device::cuda && this_machine().gpus.empty()) return state.SkipWithError("no GPU");
    JobSpec spec = leveraged_job();
    Engine engine(options);
    measure(state, 0x1p17 * 252, [&] {
      std::get<Slv>(spec.market.assets["A"].model).mixing -= 1e-12;
      return engine.calibrate(Job(spec)).assets.at("A").rms_error;
    });
    if (options.device == Device::cuda) state.counters["repricing_error"] = mean_repricing_error(engine);
  });
}

const bool has_calibration_benchmarks = [] {
  add_fit("heston", [] { return Asset{.model = Heston(), .quotes = surface_quotes(), .fit = Fit()}; });
  add_fit("bates", [] { return Asset{.model = Bates(), .quotes = surface_quotes(), .fit = Fit()}; });
  for (const int count : {3000, 30'000})
    add_fit(fmt::format("local_vol_{}", count),
            [=] { return Asset{.model = LocalVol(), .quotes = chain_quotes(count)}; });
  add_leverage("gpu", {.device = Device::cuda});
  add_leverage("one_core", on_one_core);
  add_leverage("all_cores", {.device = Device::cpu});
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
