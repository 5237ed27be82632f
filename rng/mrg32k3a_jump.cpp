// Powers of MRG32k3a's transition matrices.
#include "rng/mrg32k3a_jump.hpp"

#include <array>

namespace lockstep {
namespace {

using Generator = Mrg32k3a<>;

// The matrix of a linear map: its columns are the images of the unit vectors.
template <class Map>
MrgJump matrix_of(const Map& map) {
  MrgJump jump{};
  for (int column = 0; column < 3; ++column) {
    Generator unit{};
    for (int row = 0; row < 3; ++row) {
      unit.first[row] = Generator::First(row == column ? 1 : 0);
      unit.second[row] = Generator::Second(row == column ? 1 : 0);
    }
    const Generator image = map(unit);
    for (int row = 0; row < 3; ++row) {
      jump.first[row][column] = image.first[row].value();
      jump.second[row][column] = image.second[row].value();
    }
  }
  return jump;
}

// Entry i jumps 2^i draws.
const auto& doublings() {
  static const auto table = [] {
    std::array<MrgJump, Generator::stream_bits + 64> powers{};
    powers[0] = matrix_of([](Generator generator) {
      generator.next();
      return generator;
    });
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * powers[i - 1];
    return powers;
  }();
  return table;
}

Generator advanced(Generator generator, u64 count, int shift) {
  for (; count != 0; count >>= 1, ++shift) {
    if ((count & 1) != 0) generator = generator.jumped(doublings().at(shift));
  }
  return generator;
}

template <class Component>
bool is_zero(const Component (&state)[3]) {
  return (state[0].value() | state[1].value() | state[2].value()) == 0;
}

}  // namespace

MrgJump operator*(const MrgJump& a, const MrgJump& b) {
  return matrix_of([&](const Generator& generator) { return generator.jumped(a).jumped(b); });
}

MrgJump mrg_jump(u64 count, int shift) {
  return matrix_of([&](const Generator& generator) { return advanced(generator, count, shift); });
}

Mrg32k3a<> make_mrg32k3a(u64 seed, u64 stream, u64 offset) {
  // The two halves of the seed take turns to scale six words of 12345.
  const u64 mixed = seed == 0 ? 0x100000001 : seed ^ 0xAAAAAAAA55555555;
  const std::array<u64, 2> words = {12345 * (mixed & 0xffffffff), 12345 * (mixed >> 32)};
  Generator generator{};
  for (int i = 0; i < 3; ++i) {
    generator.first[i] = Generator::First(static_cast<u32>(words[i % 2] % Generator::first_modulus));
    generator.second[i] = Generator::Second(static_cast<u32>(words[1 - i % 2] % Generator::second_modulus));
  }
  return advanced(advanced(generator, stream, Generator::stream_bits), offset, 0);
}

bool is_dead_mrg_seed(u64 seed) {
  const Generator generator = make_mrg32k3a(seed);
  return is_zero(generator.first) || is_zero(generator.second);
}

}  // namespace lockstep
