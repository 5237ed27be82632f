// The dimension of a twister's equidistribution, by lattice reduction (Harase 2011, "An efficient lattice reduction
// method for F2-linear pseudorandom number generators using Mulders and Storjohann algorithm").
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "rng/twister.hpp"

namespace lockstep {

// A power series in 1/t whose coefficients are outputs: the leading one, how far down it stands, and a state for the
// rest.
template <class Family>
struct Series {
  u32 leading = 0;
  u32 depth = 0;
  std::array<u32, Family::n> words = {};

  // Returns false if the rest is all zero.
  bool find_leading(const Family& family, u32 mask) {
    for (u32 zeros = 0; leading == 0; ++zeros, ++depth) {
      if (zeros > twister_degree<Family>) return false;
      const u32 word = recur(family, words[0], words[1], words[Family::m]);
      std::copy(words.begin() + 1, words.end(), words.begin());
      words.back() = word;
      leading = temper(family, word) & mask;
    }
    return true;
  }
};

// The largest k for which the top `bits` bits of k outputs in a row take all values equally often.
template <class Family>
u32 equidistribution(const Family& family, u32 bits) {
  std::vector<Series<Family>> basis(bits);
  for (u32 i = 0; i < bits; ++i) basis[i].leading = 0x80000000U >> i;
  Series<Family> extra;
  extra.words.back() = 1;
  while (extra.find_leading(family, ~0U << (32 - bits))) {
    Series<Family>& pivot = basis[std::countl_zero(extra.leading)];
    if (extra.depth > pivot.depth) std::swap(extra, pivot);
    extra.leading ^= pivot.leading;
    for (u32 i = 0; i < Family::n; ++i) extra.words[i] ^= pivot.words[i];
  }
  return std::min_element(basis.begin(), basis.end(), [](const auto& a, const auto& b) { return a.depth < b.depth; })
      ->depth;
}

}  // namespace lockstep
