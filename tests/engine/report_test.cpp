// A report through the C++ interface. tests/cli checks what its page shows.
#include "tests/support/jobs.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

TEST(Report, OfATypedJobHasTheResultsOfPrice) {
  const Job job({.market = {.rate = 0.05, .assets = {{"ACME", {.spot = 100, .model = BlackScholes{0.2}}}}},
                 .simulation = {.paths = 5000},
                 .instruments = {{.id = "not UTF-8: \xff", .terms = European{Option::call, 100, 1.0}}}});
  const Report report = Engine({.device = Device::cpu}).report(job, {}, "nightly --all");
  EXPECT_EQ(report.results.digest, price(job).digest);
  EXPECT_THAT(report.html, testing::AllOf(testing::StartsWith("<!DOCTYPE html>"), HasSubstr(report.results.digest),
                                          HasSubstr("nightly --all"), HasSubstr("not UTF-8: \ufffd")));
}

}  // namespace
}  // namespace lockstep::test
