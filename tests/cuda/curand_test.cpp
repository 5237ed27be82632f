// The public draws against cuRAND's device API, compiled for the host.
#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <array>

#define QUALIFIERS static inline
#include <curand_kernel.h>

#include "tests/support/jobs.hpp"

namespace lockstep {
namespace {

template <class State>
void expect_stream(Generator generator, std::uint64_t seed, std::uint64_t stream, std::uint64_t skip) {
  SCOPED_TRACE(testing::Message() << seed << ' ' << stream << ' ' << skip);
  Draws draws(generator, seed, stream, skip);
  State state;
  curand_init(seed, stream, skip, &state);
  std::array<std::uint32_t, 200> words{};
  draws.integers(words);
  for (const std::uint32_t word : words) ASSERT_EQ(word, curand(&state));
  std::array<double, 200> normals{};
  draws.normals(normals);
  for (const double normal : normals) ASSERT_NEAR(normal, curand_normal_double(&state), 1e-14);
  std::array<double, 5> uniforms{};
  draws.uniforms(uniforms);
  for (const double uniform : uniforms) ASSERT_EQ(uniform, curand_uniform_double(&state));
}

TEST(Curand, Mrg32k3aAndPhiloxMatchForAnySeedStreamAndOffset) {
  for (const std::uint64_t seed : {0ULL, 1ULL, 1234ULL, 1ULL << 32, 0xfedcba9876543210ULL, ~0ULL}) {
    for (const std::uint64_t stream : {0ULL, 1ULL, 39934ULL, (1ULL << 40) + 7}) {
      for (const std::uint64_t skip : {0ULL, 1ULL, 341290ULL, ~0ULL}) {
        expect_stream<curandStateMRG32k3a>(Generator::mrg32k3a, seed, stream, skip);
        expect_stream<curandStatePhilox4_32_10_t>(Generator::philox, seed, stream, skip);
      }
    }
  }
}

TEST(Curand, PhiloxInSinglePrecisionDrawsFourNormalsFromABlock) {
  const Job job =
      test::parse(test::one_asset_job("{type: asian, option: call, strike: 1, expiry: 1, fixings: {count: 40}}"),
                  {.seed = 9, .generator = Generator::philox, .precision = Precision::single_precision});
  curandStatePhilox4_32_10_t state;
  curand_init(9, 77, 0, &state);
  const Explanation path = Engine({.device = Device::cpu}).explain(job, "1", 77);
  ASSERT_EQ(path.steps.size(), 40);
  for (const auto& step : path.steps) ASSERT_NEAR(step.draws.at(0), curand_normal(&state), 1e-5);
}

}  // namespace
}  // namespace lockstep
