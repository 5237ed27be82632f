// Prices the job in a file, or else one written in C++. Link lockstep::lockstep.
#include <iostream>

#include "lockstep/lockstep.hpp"

using namespace lockstep;

Job a_call() {
  return Job({.market = {.rate = 0.05, .assets = {{"ACME", {.spot = 100, .model = BlackScholes{0.2}}}}},
              .instruments = {{.id = "call", .terms = European{.option = Option::call, .strike = 100, .expiry = 1}}}});
}

int main(int argc, char** argv) try {
  Engine engine;  // keep it: it holds the threads, the GPU and the compiled kernels
  const Results results = engine.price(argc > 1 ? read_job(argv[1]) : a_call());
  for (const Row& row : results.rows) {
    for (const Fault& fault : row.faults) std::cerr << to_string(fault) << '\n';
    if (row.status != Status::error) std::cout << row.id << ' ' << row.price << " +- " << row.std_error << '\n';
  }
  std::cout << "digest " << results.digest << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
