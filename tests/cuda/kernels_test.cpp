// Every kernel compiles, and the small ones run on their own.
#include <numeric>

#include "engine/cpu/training.hpp"
#include "engine/cuda/compiler.hpp"
#include "engine/cuda/resources.hpp"
#include "engine/cuda/source.hpp"
#include "engine/exercise/boundary.hpp"
#include "engine/exercise/training.hpp"
#include "engine/exposure/recorded_paths.hpp"
#include "engine/run/walked_trade.hpp"
#include "rng/twister_jump.hpp"
#include "tests/numerics/arguments.hpp"
#include "tests/support/known_jobs.hpp"
#include "tests/support/processors.hpp"

namespace lockstep::test {
namespace {

std::string functions_source() {
  return fmt::format("#include \"{}\"\n", source_file("tests/cuda/functions.cuh").string());
}

// Of its first netting set's paths.
std::string recording_source(const Job& job) {
  const ExposureTerms& terms = *job.book().exposure;
  const std::unique_ptr<Book> book = book_like(job.book(), job.book().market);
  std::vector<const BookedTrade*> trades;
  for (const std::size_t trade : terms.sets[0].trades) trades.push_back(&job.book().trades[trade]);
  Faults faults;
  const JointPaths joint(trades, terms.sets[0], terms, *book, Place(faults, ""));
  return kernel_source(*RecordedPaths(joint, book->market, book->pool).batch());
}

TEST(Nvrtc, CompilesTheKernelOfEveryKnownJob) {
  std::set<std::string> distinct = {twisters_source, particles_source, panels_source(0), functions_source()};
  for (const KnownJob& known : known_jobs()) {
    for (const Plan& plan : plans_of(known.job)) distinct.insert(kernel_source(plan.batch()));
    const Book& book = fitted_book(known.job);
    if (known.name.starts_with("tests/jobs/exposure.yaml")) distinct.insert(recording_source(known.job));
    for (const BookedTrade& trade : book.trades) {
      if (book.wants(Greek::inputs, trade) && !trade.payoff.right && !known.name.ends_with("mt19937")) {
        PathSpec paths = paths_of(trade, book.market);
        paths.draws.is_single = paths.suits_single = false;  // as for any Greek
        const Plan bumped(paths, book.market, {&trade.payoff}, {.is_binned = true, .is_traced = false});
        if (&trade == &book.trades.front() && !bumped.batch().layout.is_linked())
          distinct.insert(kernel_source(
              bumped.batch(), {.is_packed = true, .members = most_members(bumped.batch()), .varied_like = 0}));
        distinct.insert(
            kernel_source(Plan(paths, book.market, {&trade.payoff}, {.is_traced = false, .sweep_unit = 1}).batch()));
      }
      if (trade.sampling.step_bias && &trade == &book.trades.front()) {
        PathSpec paths = paths_of(trade, book.market);
        paths.pairs_draws = true;
        distinct.insert(kernel_source(Plan(paths, book.market, {&trade.payoff}, {.is_traced = false}).batch()));
      }
      if (!trade.payoff.right || !known.name.ends_with("mrg32k3a")) continue;
      Progress unwatched;
      ThreadPool alone(1);
      Rule rule = {};
      if (has_lattice(trade, book.market)) {
        rule = find_boundary(trade, book.market, scalar_stages(), alone, unwatched);
      } else {
        const Training training(trade, book.market, scalar_stages());
        rule = train_on_cpu(training, 1, scalar_stages(), alone, unwatched);
        distinct.insert(training_source(training));
      }
      distinct.insert(kernel_source(WalkedTrade(book, trade.position, &rule).plan({.is_traced = false}).batch()));
    }
  }
  const std::vector<std::string> sources(distinct.begin(), distinct.end());
  const Compiler compiler(90);
  Progress unwatched;
  ThreadPool(machine().cores)
      .for_each(
          sources.size(),
          [&](std::size_t i) { EXPECT_THAT(compiler.compile(sources[i]), testing::StartsWith("\177ELF")); }, unwatched);
}

TEST(Nvrtc, RefusesAGpuThatIsTooOld) {
  EXPECT_THAT([] { Compiler{61}; }, testing::ThrowsMessage<DeviceError>(testing::HasSubstr("it is sm_61")));
  EXPECT_NE(Compiler(80).fingerprint(), Compiler(90).fingerprint());
}

struct Loaded {
  explicit Loaded(const std::string& source) : module(Compiler(machine().gpus.front().architecture).compile(source)) {}

  Context context{0};
  Context::Scope scope{context};
  Module module;
  MemoryBudget budget;
  Stream stream{budget};
};

using GpuKernel = Gpu;

TEST_F(GpuKernel, FunctionsHaveTheBitsOfTheScalarLane) {
  const Loaded gpu(functions_source());
  DeviceArray<double> values;
  expect_bits_of_scalar_lane([&](Function function, bool in_single, std::vector<double>& x) {
    gpu.stream.upload<double>(values.reserve(x.size(), gpu.stream), x);
    gpu.stream.launch(gpu.module.kernel("evaluate_each"), static_cast<u32>(x.size() / 256), 256, function, in_single,
                      values.data());
    gpu.stream.download<double>(x, values.data());
  });
}

// Each block jumps, and then generates in two launches.
void expect_standard_words(const std::vector<u32>& block_sizes) {
  constexpr u64 skipped = 100'003;
  constexpr u64 first = 2777;
  std::array<u64, twister_degree<Mt19937> / 64 + 1> jump = {};
  std::ranges::copy(characteristic_polynomial(Mt19937()).power_of_x(skipped), jump.begin());
  const TwisterState<> seeded = make_mt19937(9);
  std::mt19937 oracle(9);
  oracle.discard(skipped);
  std::vector<u32> expected(5000);
  std::generate(expected.begin(), expected.end(), oracle);

  const Loaded gpu(functions_source());
  DeviceArray<TwisterState<>> states;
  DeviceArray<u32> words;
  gpu.stream.upload<TwisterState<>>(states.reserve(2, gpu.stream), {&seeded, 1});
  for (const u32 block : block_sizes) {
    std::vector<u32> found(expected.size());
    gpu.stream.clear(words.reserve(found.size(), gpu.stream), found.size());
    TwisterState<>* jumped = states.data() + 1;
    gpu.stream.clear(jumped, 1);
    gpu.stream.launch(gpu.module.kernel("jump_mt19937"), Grid(1, Twister<SoloTeam>::jump_parts), block, states.data(),
                      jumped, jump);
    gpu.stream.launch(gpu.module.kernel("run_mt19937"), 1, block, jumped, words.data(), first);
    gpu.stream.launch(gpu.module.kernel("run_mt19937"), 1, block, jumped, words.data() + first,
                      u64{found.size() - first});
    gpu.stream.download<u32>(found, words.data());
    ASSERT_TRUE(found == expected) << "block size " << block;
  }
}

TEST_F(GpuKernel, TwisterEqualsTheStandardOneAtEveryBlockSize) {
  std::vector<u32> sizes(1024);
  std::iota(sizes.begin(), sizes.end(), 1);
  expect_standard_words(sizes);
}

using GpuSanitized = Gpu;

TEST_F(GpuSanitized, Twister) { expect_standard_words({97, 256}); }

}  // namespace
}  // namespace lockstep::test
