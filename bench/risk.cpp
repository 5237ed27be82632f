// Risk runs and whole books: the whole warm call, as in pricing.cpp.
#include <fmt/format.h>

#include <random>
#include <sstream>

#include "bench/timing.hpp"
#include "lockstep/lockstep.hpp"

namespace lockstep::bench {
namespace {

const EngineOptions gpu = {.device = Device::cuda};
const EngineOptions one_core = {.device = Device::cpu, .threads = 1};

JobSpec five_heston_assets(Terms terms, Underlying underlying) {
  JobSpec spec = {.market = {.rate = 0.03, .correlation = 0.4},
                  .instruments = {{.terms = std::move(terms), .underlying = std::move(underlying)}}};
  for (const char* name : {"A", "B", "C", "D", "E"}) {
    spec.market.assets[name] = {.spot = 100, .dividend_yield = 0.04, .model = Heston{0.04, 1.5, 0.04, 0.5, -0.7}};
  }
  return spec;
}

JobSpec heston_basket() {
  return five_heston_assets(lockstep::Asian{.strike = 100.0, .expiry = 1.0, .fixings = Count{252}},
                            Basket{{{"A", 0.2}, {"B", 0.2}, {"C", 0.2}, {"D", 0.2}, {"E", 0.2}}});
}

// Ten expiries by twenty strikes, all within the trade's life.
JobSpec local_vol_barrier() {
  Surface surface;
  for (int j = 0; j < 20; ++j) surface.strikes.push_back(62 + 4 * j);
  for (int i = 1; i <= 10; ++i) {
    surface.expiries.emplace_back(0.1 * i);
    std::vector<double>& row = surface.vols.emplace_back();
    for (const double strike : surface.strikes)
      row.push_back(0.22 - 0.15 * (strike / 100 - 1) + 0.12 * (strike / 100 - 1) * (strike / 100 - 1));
  }
  return {.market = {.rate = 0.03, .assets = {{"A", {.spot = 100, .model = LocalVol{surface}}}}},
          .instruments = {{.terms = Barrier{.strike = 100, .expiry = 1.0, .lower = 80, .monitoring = Continuous()}}}};
}

void add_job(const std::string& name, const EngineOptions& options, const std::function<Job()>& make) {
  add(name, [=](benchmark::State& state) {
    if (options.device == Device::cuda && this_machine().gpus.empty()) return state.SkipWithError("no GPU");
    const Job job = make();
    Engine engine(options);
    std::size_t greeks = 0;
    measure(state, 0, [&] {
      const Row row = engine.price(job).rows[0];
      greeks = row.greeks.size();
      return row.price;
    });
    state.counters.erase("steps");
    state.counters["greeks"] = static_cast<double>(greeks);
  });
}

void add_inputs(const char* name, JobSpec (*make)(), const char* where, const EngineOptions& options, int paths_log2) {
  for (const bool inputs : {false, true}) {
    add_job(fmt::format("{}/{}/2^{}/{}", name, where, paths_log2, inputs ? "inputs" : "price"), options, [=] {
      JobSpec spec = make();
      spec.simulation.paths = std::uint64_t{1} << paths_log2;
      if (inputs) spec.greeks = {Greek::inputs};
      return Job(spec);
    });
  }
}

// Of 100 assets, every fifth is under Heston. Expiries differ, so that few trades share paths. Adds up a path's steps.
std::string mixed_book(int trades, std::uint64_t paths, double& steps) {
  std::string text =
      fmt::format("simulation: {{paths: {}}}\nmarket:\n  rate: 3%\n  correlation: 0.4\n  assets:\n", paths);
  for (int i = 0; i < 100; ++i) {
    text += fmt::format("    A{}: {{spot: 100, model: {}}}\n", i,
                        i % 5 == 0 ? "{type: heston, v0: 0.04, kappa: 1.5, theta: 0.04, sigma: 0.5, rho: -0.7}"
                                   : "{type: black_scholes, vol: 25%}");
  }
  text += "instruments:\n";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same book every time
  for (int i = 0; i < trades; ++i) {
    const unsigned days = 126 + random() % 253;
    const auto asset = static_cast<int>(random() % 20 * 5) + i / 5 % 5;
    const std::string head = fmt::format("  - {{expiry: {}, underlying: ", days / 252.0);
    const std::string one = fmt::format("{}A{}, option: call, strike: {}, ", head, asset, 90 + random() % 20);
    const std::array terms = {
        one + "type: european}\n", fmt::format("{}type: asian, fixings: {{count: {}}}}}\n", one, days),
        fmt::format("{}type: barrier, knock: out, lower: 80, monitoring: {{count: {}}}}}\n", one, days),
        fmt::format("{}type: lookback, monitoring: {{count: {}}}}}\n", one, days),
        fmt::format("{}{{worst_of: [A{}, A{}, A{}]}}, type: autocallable, initial: 100, notional: 100, observations: "
                    "{{count: 4}}, autocall_level: 1, "
                    "coupon: 2%, coupon_level: 0.7, knock_in: {{level: 0.6, monitoring: {{count: {}}}}}}}\n",
                    head, asset / 5 * 5 + 1, asset / 5 * 5 + 2, asset / 5 * 5 + 3, days / 4 * 4)};
    text += terms.at(i % 5);
    steps += i % 5 == 4 ? 3 * (days / 4 * 4) : (i % 5 == 0 && asset % 5 != 0 ? 1 : days);
  }
  return text;
}

// With `reads`, the time includes reading the text. The peak of memory is that of the process so far.
void add_book(int trades, int paths_log2, bool reads) {
  add(fmt::format("book/gpu/{}_trades/2^{}{}", trades, paths_log2, reads ? "/with_reading" : ""),
      [=](benchmark::State& state) {
        if (this_machine().gpus.empty()) return state.SkipWithError("no GPU");
        double steps = 0;
        const std::string text = mixed_book(trades, std::uint64_t{1} << paths_log2, steps);
        const auto read = [&] {
          std::istringstream stream(text);
          return read_job(stream, "book.yaml");
        };
        const std::optional<Job> job = reads ? std::nullopt : std::optional(read());
        Engine engine(gpu);
        measure(state, steps * static_cast<double>(std::uint64_t{1} << paths_log2),
                [&] { return engine.price(job ? *job : read()).rows[0].price; });
        state.counters["peak_mb"] = peak_megabytes();
      });
}

// One call on each stock, with five Greeks. Run the sizes in rising order, since the peak of memory is the process's.
void add_stocks(int stocks) {
  add(fmt::format("stocks/all_cores/{}", stocks), [=](benchmark::State& state) {
    JobSpec spec = {.market = {.rate = 0.03},
                    .simulation = {.paths = 4096},
                    .greeks = {Greek::delta, Greek::gamma, Greek::vega, Greek::rho, Greek::theta}};
    for (int i = 0; i < stocks; ++i) {
      const std::string name = fmt::format("S{}", i);
      spec.market.assets[name] = {.spot = 50.0 + i % 100, .model = BlackScholes{0.2 + 0.01 * (i % 10)}};
      spec.instruments.push_back({.terms = European{Option::call, 50.0 + i % 100, 1.0}, .underlying = name});
    }
    Engine engine({.device = Device::cpu});
    for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(to_json(engine.price(Job(spec))));
    state.counters["cores"] = usable_cores();
    state.counters["peak_mb"] = peak_megabytes();
  });
}

const bool has_risk_benchmarks = [] {
  for (const int stocks : {500, 5000}) add_stocks(stocks);
  for (const int paths_log2 : {20, 22}) add_inputs("heston_basket", heston_basket, "gpu", gpu, paths_log2);
  add_inputs("heston_basket", heston_basket, "one_core", one_core, 16);
  for (const int paths_log2 : {20, 24}) add_inputs("local_vol_barrier", local_vol_barrier, "gpu", gpu, paths_log2);
  add_inputs("local_vol_barrier", local_vol_barrier, "one_core", one_core, 20);
  add_job("stac_look_alike/gpu", gpu, [] {
    JobSpec spec = five_heston_assets(American{Option::call, 100, 1.0}, BestOf{{"A", "B", "C", "D", "E"}});
    spec.simulation = {.paths = 25'000, .training_paths = 25'000};
    spec.greeks = {Greek::delta, Greek::gamma, Greek::cross_gamma, Greek::vega,
                   Greek::rho,   Greek::theta, Greek::inputs};
    return Job(spec);
  });
  add_book(100, 23, false);
  add_book(10'000, 16, false);
  for (const int trades : {10'000, 100'000}) add_book(trades, 16, true);
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
