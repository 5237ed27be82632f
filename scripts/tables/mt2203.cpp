// Finds the parameter sets of mt2203, and writes rng/mt2203_sets.hpp to standard output. It takes a few minutes.
#include <cstdio>
#include <random>

#include "rng/twister_jump.hpp"
#include "scripts/tables/equidistribution.hpp"

namespace lockstep {
namespace {

// Passes over candidates whose polynomial has a small factor, which is nearly all of them.
class Sieve {
 public:
  Sieve() {
    std::vector<bool> composite(limit);
    for (u32 factor = 2; factor < limit; ++factor) {
      if (composite[factor]) continue;
      for (u32 other = 2; std::bit_width(factor) + std::bit_width(other) <= std::bit_width(limit); ++other) {
        composite[product(factor, other)] = true;
      }
      // The polynomial is affine in the matrix's bits, and so is its remainder.
      Remainders& remainders = remainders_.emplace_back();
      const auto times = [&](u32 a, u32 b) { return remainder(product(a, b), factor); };
      u32 near = 1;
      u32 far = 1;
      for (u32 i = 1; i < Mt2203::n; ++i) {
        far = times(far, 2);
        if (i + 1 == Mt2203::m) near = far;
      }
      remainders[32] = 1;
      for (u32 bit = 32; bit-- > 0;) {
        remainders[bit] = remainders[32];
        remainders[32] = times(remainders[32], bit < Mt2203::low_bits ? near ^ far : times(near ^ far, 2));
      }
    }
  }

  bool passes(u32 matrix) const {
    return std::all_of(remainders_.begin(), remainders_.end(), [&](const Remainders& remainders) {
      u32 sum = remainders[32];
      for (u32 bit = 0; bit < 32; ++bit) sum ^= (matrix >> bit & 1) * remainders[bit];
      return sum != 0;
    });
  }

 private:
  using Remainders = std::array<u32, 33>;
  static constexpr u32 limit = 1 << 20;

  static u64 product(u64 a, u64 b) {
    u64 sum = 0;
    for (; b != 0; b &= b - 1) sum ^= a << std::countr_zero(b);
    return sum;
  }

  static u32 remainder(u64 a, u64 b) {
    while (std::bit_width(a) >= std::bit_width(b)) a ^= b << (std::bit_width(a) - std::bit_width(b));
    return static_cast<u32>(a);
  }

  std::vector<Remainders> remainders_;
};

// The low byte is the set's number, which makes the polynomials distinct and so, being irreducible, coprime.
u32 find_matrix(u32 set, const Sieve& sieve, std::mt19937& random) {
  while (true) {
    const u32 matrix = (static_cast<u32>(random()) & ~0xffU) | 0x80000000U | set;
    if (sieve.passes(matrix) && characteristic_polynomial(Mt2203{matrix, 0, 0}).is_primitive()) return matrix;
  }
}

struct Tempering {
  Mt2203 family;
  u32 settled = 0;    // bits of the first mask that a higher output bit already depends on
  u32 dimension = 0;  // summed over the bits so far
};

// From the top bit down, keeps the choices of the masks' bits that equidistribute the outputs best so far. The top
// bits matter most and are the cheapest to test, so more choices are kept for them.
Mt2203 find_tempering(u32 matrix) {
  std::vector<Tempering> kept = {{{matrix, 0, 0}}};
  for (u32 bits = 1; bits <= 25; ++bits) {
    const u32 bit = 1U << (32 - bits);
    const u32 carried = bit >> 15 & ~0x7fU;  // the second mask's bit brings this one of the first up
    std::vector<Tempering> candidates;
    for (const auto& [before, settled, dimension] : kept) {
      for (const u32 first : {bit | carried, bit, carried, 0U}) {
        for (const u32 second : {bit, 0U}) {
          if ((first & settled) != 0 || (second != 0 ? bits > 17 : (first & carried) != 0)) continue;
          const Mt2203 family = {matrix, before.first_mask | first, before.second_mask | second};
          candidates.push_back(
              {family, settled | (second != 0 ? carried : 0), dimension + equidistribution(family, bits)});
        }
      }
    }
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const auto& a, const auto& b) { return a.dimension > b.dimension; });
    candidates.resize(std::min<std::size_t>(candidates.size(), bits < 4 ? 216 : (bits < 8 ? 16 : 2)));
    kept = std::move(candidates);
  }
  return kept.front().family;
}

// How far the dimensions fall short of their bound, over all numbers of bits.
u32 defect(const Mt2203& family) {
  u32 sum = 0;
  for (u32 bits = 1; bits <= 32; ++bits) sum += twister_degree<Mt2203> / bits - equidistribution(family, bits);
  return sum;
}

}  // namespace
}  // namespace lockstep

int main() {
  using namespace lockstep;
  std::puts(
      "// The parameter sets of mt2203, each with its total dimension defect. Written by scripts/tables/mt2203.cpp.\n"
      "#pragma once\n\n#include \"rng/twister.hpp\"\n\nnamespace lockstep {\n\n"
      "inline constexpr Mt2203 mt2203_sets[Mt2203::sets] = {");
  const Sieve sieve;
  for (u32 set = 0; set < Mt2203::sets; ++set) {
    std::mt19937 random(set);
    const Mt2203 found = find_tempering(find_matrix(set, sieve, random));
    std::printf("    {0x%08x, 0x%08x, 0x%08x},  // %u\n", found.matrix, found.first_mask, found.second_mask,
                defect(found));
  }
  std::puts("};\n\n}  // namespace lockstep");
}
