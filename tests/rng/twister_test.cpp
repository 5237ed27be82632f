// MT19937 against the standard library, and its jumps against Boost.Random's.
#include <gtest/gtest.h>

#include <boost/random/mersenne_twister.hpp>
#include <random>
#include <set>

#include "rng/mt2203_sets.hpp"
#include "rng/twister_jump.hpp"
#include "scripts/tables/equidistribution.hpp"

namespace lockstep {
namespace {

template <class Family>
std::vector<u32> words_from(const TwisterState<Family>& state, std::initializer_list<u64> pieces = {1300}) {
  Twister<SoloTeam, Family> twister;
  twister.load(state);
  std::vector<u32> words;
  for (const u64 count : pieces) twister.generate(count, [&](u64, u32 word) { words.push_back(word); });
  return words;
}

template <class Oracle>
void expect_words(const std::vector<u32>& words, Oracle oracle) {
  for (std::size_t i = 0; i < words.size(); ++i) ASSERT_EQ(words[i], oracle()) << "word " << i;
}

TEST(Twister, EqualsTheStandardOneHoweverItIsAsked) {
  for (const u32 seed : {0U, 5489U, ~0U}) {
    expect_words(words_from(make_mt19937(seed), {1, 2, 226, 227, 228, 623, 624, 625, 2240, 2241, 10000}),
                 std::mt19937(seed));
  }
}

TEST(Twister, JumpsAsBoostDoes) {
  for (const u64 offset : {1ULL, 623ULL, 19937ULL, 1234567ULL, 1ULL << 40, ~0ULL}) {
    boost::random::mt19937 oracle(42);
    oracle.discard(offset);
    expect_words(words_from(make_mt19937(42, 0, offset)), oracle);
  }
}

TEST(Twister, StreamsAreTwoToThe64WordsApart) {
  boost::random::mt19937 oracle(42);
  for (int half = 0; half < 6; ++half) oracle.discard(1ULL << 63);
  oracle.discard(5);
  expect_words(words_from(make_mt19937(42, 3, 5)), oracle);
}

// Python's random.seed(n) is init_by_array of n's 32-bit words; these are its getrandbits(32).
TEST(Twister, ASeedAbove32BitsGoesThroughInitByArray) {
  EXPECT_EQ(words_from(make_mt19937(0x123456789abcdef0), {3}), (std::vector<u32>{3646699384, 2523371432, 4144361526}));
}

// 2^2203 - 1 is a prime.
TEST(Mt2203, EverySetHasTheFullPeriodAndAPolynomialOfItsOwn) {
  std::set<Gf2Polynomial> distinct;
  for (const Mt2203& set : mt2203_sets) {
    EXPECT_TRUE(characteristic_polynomial(set).is_primitive()) << std::hex << set.matrix;
    distinct.insert(twister_polynomial(Mt2203::n, Mt2203::m, Mt2203::low_bits, set.matrix));
  }
  EXPECT_EQ(distinct.size(), 256);
  EXPECT_FALSE(characteristic_polynomial(Mt2203{mt2203_sets[0].matrix ^ 0x300, 0, 0}).is_primitive());
}

// So the polynomial that was tested is the generator's own.
TEST(Mt2203, EverySetJumpsToWhereItWalks) {
  for (u32 set = 0; set < Mt2203::sets; ++set) {
    constexpr u64 offset = longest_twister_walk<Mt2203> + 1;
    const std::vector<u32> walked = words_from(make_mt2203(7, set, offset - 1), {101});
    ASSERT_EQ(words_from(make_mt2203(7, set, offset), {100}), std::vector(walked.begin() + 1, walked.end())) << set;
  }
}

TEST(Mt2203, EqualsTheStandardEngineWithItsParameters) {
  constexpr Mt2203 set = mt2203_sets[5];
  std::mersenne_twister_engine<u32, 32, 69, 34, 5, set.matrix, 12, ~0U, 7, set.first_mask, 15, set.second_mask, 18,
                               1812433253>
      oracle;
  const TwisterState<Mt2203> state = make_mt2203(1, 5);
  std::stringstream text;
  for (const u32 word : state.words) text << word << ' ';
  text << Mt2203::n;  // libstdc++'s position
  text >> oracle;
  expect_words(words_from(state, {1, 34, 35, 36, 5000}), oracle);
}

TEST(Mt2203, TemperingEquidistributesTheTopBits) {
  // The search's measure gives the figures that MT19937 is known for.
  EXPECT_EQ(equidistribution(Mt19937(), 3), 6240);
  EXPECT_EQ(equidistribution(Mt19937(), 32), 623);
  for (const Mt2203& set : mt2203_sets) EXPECT_GE(equidistribution(set, 4), 2203 / 4 - 10);
  EXPECT_LT(equidistribution(Mt2203{mt2203_sets[0].matrix, 0, 0}, 4), 2203 / 4 - 100);
}

}  // namespace
}  // namespace lockstep
