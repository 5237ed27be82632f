// The jobs of tests/jobs and configs, with the digests that tests/jobs/digests.txt stores for them.
#pragma once

#include "engine/book/book.hpp"
#include "engine/plan/plan.hpp"
#include "tests/support/jobs.hpp"

namespace lockstep::test {

struct KnownJob {
  std::string name;  // the file, then the overriding paths and generator
  Job job;
  std::string digest;
};

// The quick ones, or else those that take seconds.
std::vector<KnownJob> known_jobs(bool long_runs = false);

void expect_known_digests(const EngineOptions& options, const std::vector<KnownJob>& jobs);

// Those of trades that may be exercised hold stand-ins.
std::vector<Plan> plans_of(const Job& job);

// As an engine prices it, with its assets fitted. It lasts as long as the program.
const Book& fitted_book(const Job& job);

}  // namespace lockstep::test
