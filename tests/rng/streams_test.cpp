// Neighbouring streams and seeds are independent, from their first draws on.
#include <gtest/gtest.h>

#include <array>

#include "lockstep/draws.hpp"

namespace lockstep {
namespace {

// Pairs of words at the same position fall into 16 x 16 cells by their top bits, and again by their bottom bits.
// Chi-squared has 255 degrees of freedom, so it lies from 160 to 370 but for one time in 100,000.
void expect_independent(Generator generator, bool across_seeds, std::size_t count, std::size_t length) {
  std::array<std::array<double, 256>, 2> cells = {};
  std::vector<std::uint32_t> before(length);
  std::vector<std::uint32_t> words(length);
  for (std::uint64_t k = 0; k <= count; ++k, before.swap(words)) {
    Draws(generator, across_seeds ? k + 1 : 1, across_seeds ? 0 : k).integers(words);
    for (std::size_t i = 0; k > 0 && i < length; ++i) {
      ++cells[0].at(before[i] >> 28 << 4 | words[i] >> 28);
      ++cells[1].at((before[i] & 15) << 4 | (words[i] & 15));
    }
  }
  const double expected = static_cast<double>(count * length) / 256;
  for (const auto& table : cells) {
    double chi_squared = 0;
    for (const double cell : table) chi_squared += (cell - expected) * (cell - expected) / expected;
    EXPECT_NEAR(chi_squared, 265, 105) << "generator " << static_cast<int>(generator) << ", length " << length;
  }
}

TEST(Streams, NeighboursAreIndependent) {
  for (const Generator generator : {Generator::mrg32k3a, Generator::philox, Generator::mt19937, Generator::mt2203}) {
    for (const std::size_t length : {32, 20'000})
      expect_independent(generator, false, generator == Generator::mt19937 ? 63 : 255, length);
  }
}

// Not so for mrg32k3a, whose state cuRAND makes linear in the seed. docs/random.md says so.
TEST(Streams, NeighbouringSeedsAreIndependent) {
  for (const Generator generator : {Generator::philox, Generator::mt19937, Generator::mt2203}) {
    expect_independent(generator, true, 255, 2000);
  }
}

}  // namespace
}  // namespace lockstep
