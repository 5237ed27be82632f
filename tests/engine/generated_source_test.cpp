// The source written for a GPU, compiled for this CPU, gives the interpreter's bits. This needs no GPU.
#include <dlfcn.h>

#include <bit>
#include <map>

#include "engine/cpu/trace.hpp"
#include "engine/cuda/source.hpp"
#include "engine/cuda/table_places.hpp"
#include "tests/engine/host_kernel.hpp"
#include "tests/support/known_jobs.hpp"

namespace lockstep::test {
namespace {

void expect_same_values(const Batch& batch, HostKernel* kernel) {
  constexpr u64 samples = 32;
  Progress unwatched;
  const TablePlaces places(std::array{&batch});
  std::vector<double> tables;
  for (const std::span<const double> table : places.tables()) {
    tables.insert(tables.end(), table.begin(), table.end());
    tables.resize(tables.size() + tables.size() % 2);
  }
  std::vector<double> step_numbers = batch.step_numbers;
  places.move_positions(batch, reinterpret_cast<char*>(step_numbers.data()));
  Batch whole = batch;  // the kernel here walks on where the interpreter stops
  whole.segment_ends = {batch.steps()};
  for (std::size_t trade = 0; trade < batch.trades.size(); ++trade) {
    const auto traced = [&](const Batch& walked, const TraceRequest& request) {
      return trace(walked, {0, samples * batch.sample_paths}, request, scalar_stages(), unwatched);
    };
    const Trace paths = traced(whole, {.has_draws = true});
    const Trace settled = traced(batch, {.settlement = {batch.settlement_of(trade).code->value}, .trade = trade});
    const std::span<const double> values = settled.settlement.at(0, 0);
    for (u64 path = 0; path < values.size(); path += batch.sample_paths) {
      std::vector<double> normals;
      normals.reserve(batch.path_draws() + 1);
      for (u64 i = 0; i < batch.path_draws(); ++i)
        normals.push_back(paths.draws.at(i / batch.step_draws, i % batch.step_draws)[path]);
      normals.push_back(0);
      const double value = kernel({batch.header.data(), step_numbers.data(), tables.data(),
                                   batch.trade_numbers_of(trade), normals.data(), batch.steps()});
      const double expected = batch.sample_paths == 1 ? values[path] : pair_mean(values[path], values[path + 1]);
      ASSERT_EQ(std::bit_cast<u64>(value), std::bit_cast<u64>(expected));
    }
  }
}

TEST(GeneratedSource, HasTheBitsOfTheInterpreter) {
  const std::vector<KnownJob> jobs = known_jobs();
  std::map<std::string, Plan> shapes;
  for (const KnownJob& known : jobs) {
    if (!known.name.ends_with("mrg32k3a")) continue;
    for (const Plan& plan : plans_of(known.job)) shapes.emplace(shape_source(plan.batch()), plan);
  }
  ASSERT_GT(shapes.size(), 20);
  std::string source = "#include \"tests/engine/host_kernel.hpp\"\n";
  int count = 0;
  for (const auto& [shape, plan] : shapes) {
    source += fmt::format(
        "namespace lockstep::n{0} {{\n{1}extern \"C\" double kernel{0}(const test::HostPath& path) "
        "{{ return test::value_of<Shape>(path); }} }}\n",
        count++, shape);
  }
  const std::string stem = testing::TempDir() + "lockstep-generated";
  save(stem + ".cpp", source);
  const std::string command = fmt::format(
      "'{0}' -std=c++20 -ffp-contract=off -DLOCKSTEP_STEPS_ONLY -shared -fPIC -I'{1}' '{2}.cpp' -o '{2}.so'",
      LOCKSTEP_COMPILER, LOCKSTEP_SOURCE_DIR, stem);
  ASSERT_EQ(std::system(command.c_str()), 0);
  void* library = ::dlopen((stem + ".so").c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr);
  count = 0;
  for (const auto& [shape, plan] : shapes) {
    SCOPED_TRACE(shape);
    expect_same_values(plan.batch(),
                       reinterpret_cast<HostKernel*>(::dlsym(library, fmt::format("kernel{}", count++).c_str())));
  }
}

TEST(GeneratedSource, IsDecidedByItsKey) {
  std::map<std::string, std::string> sources;
  for (const KnownJob& known : known_jobs()) {
    for (const Plan& plan : plans_of(known.job)) {
      const Batch& batch = plan.batch();
      const std::string source = kernel_source(batch);
      EXPECT_EQ(sources.try_emplace(shape_key(batch), source).first->second, source) << known.name;
    }
  }
}

}  // namespace
}  // namespace lockstep::test
