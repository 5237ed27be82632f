// MT19937 against the standard library, and its jumps against Boost.Random's.
#include <gtest/gtest.h>

#include <boost/random/mersenne_twister.hpp>
#include <random>

#include "rng/twister_jump.hpp"

namespace lockstep {
namespace {

std::vector<u32> words_from(const TwisterState& state, std::initializer_list<u64> pieces = {1300}) {
  Twister<SoloTeam> twister;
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

}  // namespace
}  // namespace lockstep
