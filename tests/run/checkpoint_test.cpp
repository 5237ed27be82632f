// A run that is stopped, resumed or extended has the digest of one that was not.
#include "engine/job/fingerprint.hpp"
#include "tests/support/known_jobs.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

class Checkpoints : public testing::Test {
 protected:
  void SetUp() override { TearDown(); }
  void TearDown() override { std::filesystem::remove(file); }

  std::string digest(const Job& job) { return engine.price(job, {.checkpoint = file}).digest; }

  std::string refusal(const Job& job) {
    const std::string before = read_file(file);
    try {
      return digest(job);
    } catch (const JobError& error) {
      EXPECT_EQ(read_file(file), before);
      return error.what();
    }
  }

  std::filesystem::path file = testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name();
  Engine engine{{.device = Device::cpu}};
};

constexpr const char* trades =
    "{type: european, option: call, strike: 100, expiry: 1}, {type: european, option: put, strike: 60, expiry: 1},"
    "{type: asian, option: put, strike: 100, expiry: 1, fixings: {count: 40}}";

TEST_F(Checkpoints, AFinishedRunGivesItsDigestAgain) {
  for (const KnownJob& known : known_jobs()) {
    TearDown();
    EXPECT_EQ(digest(known.job), known.digest) << known.name;
    EXPECT_EQ(digest(known.job), known.digest) << known.name;
  }
}

TEST_F(Checkpoints, MorePathsExtendARun) {
  for (const Generator generator : {Generator::mrg32k3a, Generator::mt19937, Generator::mt2203, Generator::sobol}) {
    for (const std::optional<double> tolerance : {std::optional<double>(), {0.04}, {0.002}}) {
      TearDown();
      for (const u64 paths : {100, 5000, 16'384, 70'001, 131'072, 300'000, 300'000}) {
        const Job job = parse(one_asset_job(trades), {.paths = paths, .generator = generator, .tolerance = tolerance});
        ASSERT_EQ(digest(job), price(job).digest) << paths << " paths, tolerance " << tolerance.value_or(0);
      }
    }
  }
}

TEST_F(Checkpoints, ACancelledRunKeepsItsWork) {
  const Job job = parse(one_asset_job(trades), {.paths = 6'000'000});
  std::atomic<bool> cancel = false;
  double share = 0;
  const auto until = [&](double wanted) { return [&, wanted](double done) { cancel = (share = done) > wanted; }; };
  Engine slow({.device = Device::cpu, .threads = 1});
  EXPECT_THROW(slow.price(job, {until(0.3), &cancel, file}), Cancelled);
  EXPECT_THAT(refusal(parse(one_asset_job(trades), {.paths = 1000})), HasSubstr("more than the 1000 asked for"));
  EXPECT_EQ(digest(job), price(job).digest);
}

TEST_F(Checkpoints, AnotherJobIsRefusedButAnotherSpellingIsNot) {
  const std::string call = "{type: european, option: call, strike: 100, expiry: 1}";
  const std::string first = digest(parse(one_asset_job(call)));
  EXPECT_EQ(digest(parse(
                "# a note\n" + one_asset_job("{expiry: 1.0, Strike: 1e2, option: CALL, type: european, quantity: 1}"),
                {.seed = 0})),
            first);
  for (const Job& other :
       {parse(one_asset_job(call), {.seed = 1}), parse(one_asset_job(call), {.antithetic = true}),
        parse(one_asset_job(call, flat_asset, "5.0000001%")), parse(one_asset_job(fmt::format("{0}, {0}", call))),
        parse(one_asset_job("{type: european, option: put, strike: 100, expiry: 1}"))}) {
    EXPECT_THAT(refusal(other), HasSubstr("is from another job"));
  }
}

TEST_F(Checkpoints, ADamagedFileIsRefused) {
  const Job job = parse(one_asset_job(trades), {.paths = 20'000});
  digest(job);
  const std::string whole = read_file(file);
  for (std::size_t at = 0; at < whole.size(); at += 7) {
    std::string flipped = whole;
    flipped[at] ^= 4;
    for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
      save(file, damaged);
      ASSERT_THAT(refusal(job), HasSubstr("it is left as it is")) << at;
    }
  }
}

// Every later release must resume from this file.
TEST_F(Checkpoints, TheStoredFileOfVersionOneResumes) {
  std::filesystem::copy_file(source_file("tests/jobs/sampling.checkpoint"), file);
  const auto job = [](u64 paths) { return read_job(source_file("tests/jobs/sampling.yaml"), {.paths = paths}); };
  EXPECT_THAT(refusal(job(100)), HasSubstr("more than the"));
  EXPECT_EQ(digest(job(100'000)), price(job(100'000)).digest);
}

TEST(Fingerprint, TellsTheKnownJobsApart) {
  std::map<std::string, std::string> files;
  for (const KnownJob& known : known_jobs()) {
    const std::string file = known.name.substr(0, known.name.find(' '));
    EXPECT_EQ(files.try_emplace(fingerprint(known.job.book()), file).first->second, file);
  }
}

}  // namespace
}  // namespace lockstep::test
