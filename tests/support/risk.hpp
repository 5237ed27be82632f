// Finds a row's Greeks, and compares them with true values.
#pragma once

#include "tests/support/jobs.hpp"

namespace lockstep::test {

// One that is absent is 0.
inline Sensitivity greek_of(const Row& row, Greek greek, const std::string& input = "", bool is_required = true) {
  for (const Sensitivity& found : row.greeks) {
    if (found.greek == greek && found.input == input) return found;
  }
  EXPECT_FALSE(is_required) << "no " << to_string(greek) << " by " << input << " in row " << row.id;
  return {greek, input};
}

// As is_worth.
inline testing::AssertionResult is_near(const Sensitivity& found, double value, double largest_error,
                                        double slack = 0) {
  const std::string id = fmt::format("{} {}", to_string(found.greek), found.input);
  return is_worth({.id = id, .price = found.value, .std_error = found.std_error}, value, largest_error, slack);
}

}  // namespace lockstep::test
