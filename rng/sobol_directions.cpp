// Extends each dimension's first numbers by its primitive polynomial.
#include "rng/sobol_directions.hpp"

#include <array>
#include <bit>
#include <boost/random/sobol.hpp>
#include <mutex>
#include <vector>

namespace lockstep {

namespace {

SobolDirections make_directions(u32 dimension) {
  using Table = boost::random::default_sobol_table;
  static_assert(Table::max_dimension >= sobol_dimensions);
  const u32 polynomial = dimension == 0 ? 1 : Table::polynomial(dimension - 1);
  const u32 degree = dimension == 0 ? 32 : std::bit_width(polynomial) - 1;
  std::array<u32, 32> numbers = {};  // as binary fractions
  SobolDirections directions = {};
  for (u32 bit = 0; bit < 32; ++bit) {
    if (bit < degree) {
      numbers[bit] = (dimension == 0 ? 1U : u32{Table::minit(dimension - 1, bit)}) << (31 - bit);
    } else {
      numbers[bit] = numbers[bit - degree] >> degree;
      for (u32 k = 0; k < degree; ++k) numbers[bit] ^= (polynomial >> k & 1) * numbers[bit - degree + k];
    }
    u32* sums = directions.sums[bit / 8];
    const u32 reversed = reverse_bits(numbers[bit]);
    for (u32 byte = 0, half = 1U << bit % 8; byte < half; ++byte) sums[half + byte] = sums[byte] ^ reversed;
  }
  return directions;
}

}  // namespace

const SobolDirections* sobol_directions(u32 count) {
  static std::mutex mutex;
  static std::vector<SobolDirections> table;
  const std::lock_guard lock(mutex);
  table.reserve(sobol_dimensions);  // so that it never moves
  while (table.size() < count) table.push_back(make_directions(static_cast<u32>(table.size())));
  return table.data();
}

}  // namespace lockstep
