// Reads the stored digests, and checks an engine against them.
#include "tests/support/known_jobs.hpp"

#include <sstream>

#include "engine/run/fitting.hpp"
#include "engine/run/walked_trade.hpp"

namespace lockstep::test {

std::vector<KnownJob> known_jobs(bool long_runs) {
  std::vector<KnownJob> jobs;
  std::istringstream lines(read_file(source_file("tests/jobs/digests.txt")));
  std::uint64_t paths = 0;
  for (std::string digest, file, generator; lines >> digest >> file >> paths >> generator;) {
    if ((paths > 1'000'000 || (paths > 1000 && file.ends_with("long_path.yaml"))) != long_runs) continue;
    const Simulation overrides = {.paths = paths, .generator = read_generator(generator, file)};
    jobs.push_back({fmt::format("{} {} {}", file, paths, generator), read_job(source_file(file), overrides), digest});
  }
  EXPECT_TRUE(lines.eof() && !jobs.empty());
  return jobs;
}

void expect_known_digests(const EngineOptions& options, const std::vector<KnownJob>& jobs) {
  Engine engine(options);
  for (const KnownJob& known : jobs) {
    const Results results = engine.price(known.job);
    EXPECT_EQ(results.digest, known.digest)
        << fmt::format("{} with {} threads, block size {} and {} streams", known.name, options.threads,
                       options.block_size, options.cuda_streams);
    for (const Row& row : results.rows) EXPECT_NE(row.status, Status::error) << known.name << ", row " << row.id;
  }
}

const Book& fitted_book(const Job& job) {
  static Processors processors({.device = Device::cpu});
  static std::deque<Job> jobs;
  static std::deque<Fitting> fittings;
  return fittings.emplace_back(processors, Control()).fitted(jobs.emplace_back(job).book());
}

std::vector<Plan> plans_of(const Job& job) {
  const Book& book = fitted_book(job);
  std::vector<Plan> plans;
  for (const Group& group : group_trades(book)) plans.push_back(plan_group(group, book));
  return plans;
}

}  // namespace lockstep::test
