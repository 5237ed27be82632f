// libFuzzer's entry for the script compiler: any statements, run in the past and in the future, give a row.
#include "tests/fuzz/exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lockstep;
  const Asset asset = {.spot = 100, .model = BlackScholes{0.2}, .fixings = {{-1.0, 90}, {-0.25, 105}}};
  // A term that is never read is refused, so a statement before the given ones reads each.
  const Script::Event event = {.at = std::vector<Time>{-1.0, 0.0, 0.5, 1.0},
                               .statements = "total += strike + level; pay 0\n" + std::string(data, data + size),
                               .payment_lag = 2,
                               .with = {{"level", std::vector{80.0, 90.0, 100.0, 110.0}}}};
  const Script script = {.state = {{"total", 0}, {"alive", 1}},
                         .events = {event, {std::vector<Time>{1.0}, "pay total"}},
                         .parameters = {{"strike", 100.0}}};
  // On one asset alone, a call or a put is recognised. Its first time may be past, today or to come.
  const double first = 0.25 * (static_cast<double>(size % 3) - 1);
  const Script alone = {.events = {{std::vector<Time>{first, 1.0}, std::string(data, data + size)}}};
  test::exercise(
      Job({.market = {.rate = 0.03, .assets = {{"A", asset}, {"B", asset}}, .correlation = 0.5},
           .simulation = {.paths = 2, .training_paths = 256},
           .instruments = {{.terms = script, .underlying = WorstOf{{"A", "B"}}}, {.terms = alone, .underlying = "A"}},
           .greeks = size % 4 == 0 ? std::vector{Greek::delta, Greek::inputs} : std::vector<Greek>()}));
  return 0;
}
