// One netting set of swaps, Bermudan swaptions and FX options in two currencies, with its rows and all its training.
#include <sstream>

#include "bench/timing.hpp"
#include "lockstep/lockstep.hpp"

namespace lockstep::bench {
namespace {

// Of every twelve, ten are swaps. All differ, and all last as long as the dates do.
std::string netted_trade(int i) {
  const bool is_euro = i % 2 == 1;
  const double notional = (i % 3 == 0 ? -1e6 : 1e6) * (1 + i % 7);
  const std::string legs = fmt::format(
      "currency: {}, legs: [{{notional: {}, rate: {}, periods: {{every: 1Y, end: 10Y}}}}, "
      "{{notional: {}, rate: floating, periods: {{every: 6M, end: 10Y}}}}]",
      is_euro ? "EUR" : "USD", -notional, (is_euro ? 0.024 : 0.036) + 4e-7 * i, notional);
  if (i % 12 < 10) return "type: swap, " + legs;
  if (i % 12 == 10) return "type: swaption, exercise: {every: 1Y, end: 9Y}, " + legs;
  return fmt::format("type: european, underlying: EURUSD, option: call, strike: {}, expiry: 10Y, quantity: {}",
                     1.2 + 1e-5 * i, notional);
}

Job netting_job(int trades, int dates, int paths) {
  std::stringstream text;
  text << fmt::format(R"(market:
  currency: USD
  rate: {{1Y: 4%, 5Y: 3.5%, 10Y: 3.8%}}
  rate_model: {{type: hull_white, reversion: 3%, vol: 1%}}
  currencies:
    EUR: {{rate: {{1Y: 2%, 5Y: 2.4%, 10Y: 2.6%}}, rate_model: {{type: hull_white, reversion: 5%, vol: 0.8%}}}}
  assets:
    EURUSD: {{pair: [EUR, USD], spot: 1.1, model: {{type: black_scholes, vol: 10%}}}}
  correlation: [[USD, EUR, 0.5], [USD, EURUSD, 0.2], [EUR, EURUSD, -0.3]]
simulation: {{paths: {}}}
exposure:
  times: {{count: {}, end: 10Y}}
  own: {{hazard: 1%, recovery: 40%}}
  netting_sets:
    BANK: {{counterparty: {{hazard: 2%, recovery: 40%}}}}
instruments:
)",
                      paths, dates);
  for (int i = 0; i < trades; ++i) text << "  - {netting_set: BANK, " << netted_trade(i) << "}\n";
  return read_job(text, "job.yaml");
}

void add_netting(const std::string& where, const EngineOptions& options, int trades, int dates, int paths) {
  add(fmt::format("exposure/{}/{}", where, trades), [=](benchmark::State& state) {
    if (options.device == Device::cuda && this_machine().gpus.empty()) return state.SkipWithError("no GPU");
    Engine engine(options);
    const Job job = netting_job(trades, dates, paths);
    measure(state, static_cast<double>(trades) * dates * paths, [&] {
      const Exposure set = engine.price(job).netting_sets.front();
      if (set.status != Status::ok) state.SkipWithError("the set failed");
      return set.cva.value;
    });
    state.counters["peak_mb"] = peak_megabytes();
  });
}

const bool has_exposure_benchmarks = [] {
  for (const int trades : {12, 120}) add_netting("one_core", {.device = Device::cpu, .threads = 1}, trades, 40, 8192);
  add_netting("all_cores", {.device = Device::cpu}, 1000, 120, 65'536);
  for (const int trades : {100, 1000, 10'000}) add_netting("gpu", {.device = Device::cuda}, trades, 120, 65'536);
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
