// Jobs with one netting set, S, and checks of its figures.
#pragma once

#include "tests/support/jobs.hpp"

namespace lockstep::test {

inline constexpr const char* netted_call = "{type: european, option: call, strike: 100, expiry: 2, netting_set: S}";

// For a set that is valued by its fits alone, and never has any collateral.
inline constexpr const char* idle_collateral = ", collateral: {threshold: none, margin_period: 0}";

// `keys` are more of the exposure's, and `set_keys` of the set's. Each starts with a comma.
inline std::string exposure_keys(std::string_view times, std::string_view keys = "", std::string_view set_keys = "") {
  return fmt::format(
      "\nexposure: {{times: {}{}, netting_sets: {{S: {{counterparty: {{hazard: 2%, recovery: 40%}}{}}}}}}}\n", times,
      keys, set_keys);
}

inline Exposure set_of(const std::string& yaml, const Simulation& overrides = {.paths = 65'536}) {
  Exposure set = price(parse(yaml, overrides)).netting_sets.at(0);
  EXPECT_EQ(set.status, Status::ok) << message(set.faults);
  return set;
}

// The mean of the discounted value.
inline Figure net_value(const ExposurePoint& point) {
  return {point.discounted_ee.value - point.discounted_ene.value,
          point.discounted_ee.std_error + point.discounted_ene.std_error};
}

inline testing::AssertionResult is_near(const Figure& figure, double value, double largest_error, double slack = 0) {
  return is_worth({.id = "", .price = figure.value, .std_error = figure.std_error}, value, largest_error, slack);
}

}  // namespace lockstep::test
