// The helpers of jobs.hpp.
#include "tests/support/jobs.hpp"

#include <cmath>
#include <fstream>
#include <sstream>

namespace lockstep::test {

std::filesystem::path source_file(std::string_view relative) {
  return std::filesystem::path(LOCKSTEP_SOURCE_DIR) / relative;
}

std::string read_file(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

Job parse(const std::string& yaml, const Simulation& overrides) {
  std::istringstream text(yaml);
  return read_job(text, "job.yaml", overrides);
}

Results price(const Job& job) {
  static Engine engine({.device = Device::cpu});
  return engine.price(job);
}

std::vector<Row> rows_of(const std::string& yaml, const Simulation& overrides) {
  return price(parse(yaml, overrides)).rows;
}

std::string faults_of(const std::string& yaml) {
  try {
    return JobError(parse(yaml).faults()).what();
  } catch (const JobError& error) {
    return error.what();
  }
}

std::string one_asset_job(std::string_view instruments, std::string_view asset, std::string_view rate) {
  return fmt::format("market: {{rate: {}, assets: {{A: {{spot: 100, {}}}}}}}\ninstruments: [{}]\n", rate, asset,
                     instruments);
}

Job many_stocks() {
  JobSpec spec = {.market = {.rate = 0.03}, .simulation = {.paths = 4096}};
  spec.greeks = {Greek::delta, Greek::gamma, Greek::vega, Greek::inputs};
  for (int i = 0; i < 800; ++i) {
    const std::string name = fmt::format("S{}", i);
    spec.market.assets[name] = {.spot = 80 + 0.05 * i, .model = BlackScholes{0.25}};
    spec.instruments.push_back(
        {.terms = Asian{.strike = 100.0, .expiry = 1.0, .fixings = Count{12}}, .underlying = name});
  }
  return Job(spec);
}

testing::AssertionResult is_worth(const Row& row, double value, double largest_error, double slack) {
  if (row.status == Status::error) return testing::AssertionFailure() << JobError(row.faults).what();
  const bool near = std::abs(row.price - value) <= 4 * row.std_error + slack + 1e-10;
  return testing::AssertionResult(near && row.std_error <= largest_error)
         << fmt::format("row {} is {} with error {}; the true value is {}", row.id, row.price, row.std_error, value);
}

}  // namespace lockstep::test
