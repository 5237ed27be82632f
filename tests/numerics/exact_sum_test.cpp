// Exact sums: no error, no order, and one correct rounding at the end.
#include "numerics/exact_sum.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace lockstep {
namespace {

double sum_of(const std::vector<double>& terms) {
  ExactSum sum;
  for (const double term : terms) sum.add(term);
  return rounded(sum);
}

std::vector<double> scattered(std::mt19937_64& random, int binades) {
  std::vector<double> terms(5000);
  for (double& term : terms) {
    term = std::ldexp(static_cast<double>(static_cast<i64>(random())),
                      static_cast<int>(random() % binades) - 63 - binades / 2);
  }
  return terms;
}

TEST(ExactSum, KeepsWhatCancellationHides) {
  std::mt19937_64 random(1);
  std::vector<double> terms = scattered(random, 2040);
  for (std::size_t i = 0, count = terms.size(); i < count; ++i) terms.push_back(-terms[i]);
  terms.push_back(-0x3p-1074);
  for (int order = 0; order < 5; ++order) {
    std::shuffle(terms.begin(), terms.end(), random);
    EXPECT_EQ(sum_of(terms), -0x3p-1074);
  }
}

TEST(ExactSum, RoundsOnceToNearestEven) {
  EXPECT_EQ(sum_of({}), 0);
  EXPECT_EQ(sum_of({1, 0x1p-53}), 1);
  EXPECT_EQ(sum_of({1, 0x1p-53, 0x1p-1074}), 1 + 0x1p-52);
  EXPECT_EQ(sum_of({-1, -0x3p-53}), -1 - 0x1p-51);
  EXPECT_EQ(sum_of({largest_double, largest_double, -largest_double}), largest_double);
  EXPECT_EQ(sum_of({largest_double, largest_double}), infinity());
}

TEST(ExactSum, AnExpansionInFrontLosesNothing) {
  std::mt19937_64 random(2);
  const std::vector<double> terms = scattered(random, 300);
  Expansion expansion;
  ExactSum spilt;
  for (const double term : terms) spilt.add(expansion.add(term));
  ExactSum whole;
  whole.add(expansion.high);
  whole.add(expansion.low);
  whole.add(spilt);
  for (const double term : terms) whole.add(-term);
  EXPECT_EQ(rounded(whole), 0);
}

}  // namespace
}  // namespace lockstep
