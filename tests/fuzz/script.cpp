// libFuzzer's entry for the script compiler: any statements, run in the past and in the future, give a row.
#include "tests/fuzz/exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lockstep;
  const Asset asset = {.spot = 100, .model = BlackScholes{0.2}, .fixings = {{-1.0, 90}}};
  const Script script = {.state = {{"total", 0}, {"alive", 1}},
                         .events = {{std::vector<Time>{-1.0, 0.5, 1.0}, std::string(data, data + size)},
                                    {std::vector<Time>{1.0}, "pay total"}}};
  test::exercise(Job({.market = {.rate = 0.03, .assets = {{"A", asset}, {"B", asset}}, .correlation = 0.5},
                      .simulation = {.paths = 2},
                      .instruments = {{.terms = script, .underlying = WorstOf{{"A", "B"}}}}}));
  return 0;
}
