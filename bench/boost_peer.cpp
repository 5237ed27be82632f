// The Asian and the note as plain loops over Boost.Random's fastest normals: the ziggurat on mt19937_64.
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include "bench/note_peer.hpp"
#include "bench/timing.hpp"

namespace lockstep::bench {
namespace {

constexpr int paths = 1 << 16;

double price(const Asian& asian) {
  const double dt = asian.expiry / asian.steps;
  boost::random::mt19937_64 generator;
  boost::random::normal_distribution<double> move((asian.rate - asian.vol * asian.vol / 2) * dt,
                                                  asian.vol * std::sqrt(dt));
  double total = 0;
  for (int path = 0; path < paths; ++path) {
    double log_return = 0;
    double sum = 0;
    for (int step = 0; step < asian.steps; ++step) sum += std::exp(log_return += move(generator));
    total += std::max(asian.spot * sum / asian.steps - asian.strike, 0.0);
  }
  return std::exp(-asian.rate * asian.expiry) * total / paths;
}

// It leaves a path once the note is called.
template <bool is_local>
double price_note(const VolCell* table) {
  boost::random::mt19937_64 generator;
  boost::random::normal_distribution<double> normal;
  double total = 0;
  for (int path = 0; path < paths; ++path) {
    HandWrittenNote note;
    while (!note.is_over()) {
      for (int day = 0; day < HandWrittenNote::quarter_days; ++day) {
        const double first = normal(generator);
        const double second = normal(generator);
        note.take_day<is_local>(first, second, normal(generator), table);
      }
      note.observe();
    }
    total += note.value();
  }
  return total / paths;
}

template <bool is_local>
void add_note(const std::string& name) {
  add(name + "/peer_boost_mt19937_64/2^16", [](benchmark::State& state) {
    const std::vector<VolCell> table = HandWrittenNote::local_vols();
    measure(state, paths * HandWrittenNote::steps, [&] { return price_note<is_local>(table.data()); });
  });
}

const bool registered = [] {
  add_note<false>("note_flat");
  add_note<true>("note_local");
  add("asian/peer_boost_mt19937_64/2^16",
      [](benchmark::State& state) { measure(state, double{paths} * Asian().steps, [] { return price({}); }); });
  // What this machine's cores give a loop that shares nothing.
  add("asian/peer_boost_all_cores/2^16", [](benchmark::State& state) {
    measure(state, double{paths} * Asian().steps, [] { return price({}); });
    state.counters["price"].flags = benchmark::Counter::kAvgThreads;
    state.counters["steps"] = {double{paths} * Asian().steps * static_cast<double>(state.iterations()),
                               benchmark::Counter::kIsRate};
  })->ThreadPerCpu();
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
