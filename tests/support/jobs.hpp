// Prices jobs written in a test, and compares rows with true values.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "lockstep/lockstep.hpp"

namespace lockstep::test {

std::filesystem::path source_file(std::string_view relative);
std::string read_file(const std::filesystem::path& file);

Job parse(const std::string& yaml, const Simulation& overrides = {});

// On the CPU.
Results price(const Job& job);
std::vector<Row> rows_of(const std::string& yaml, const Simulation& overrides = {});

// All faults of a job, inside its instruments or not, one a line.
std::string faults_of(const std::string& yaml);

// A job on one asset, A, at 100. `asset` and `instruments` are the insides of a map and of a list.
inline constexpr const char* flat_asset = "dividend_yield: 2%, model: {type: black_scholes, vol: 25%}";
std::string one_asset_job(std::string_view instruments, std::string_view asset = flat_asset,
                          std::string_view rate = "5%");

// With Greeks whose bumps fill more than a dozen waves, and whose sweeps fill four.
Job many_stocks();

// Within four standard errors and `slack`, where the error is at most `largest_error`.
testing::AssertionResult is_worth(const Row& row, double value, double largest_error, double slack = 0);

}  // namespace lockstep::test
