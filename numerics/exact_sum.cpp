// Rounds an exact sum to a double.
#include "numerics/exact_sum.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace lockstep {
namespace {

constexpr int digit_bits = ExactSum::digit_bits;
using Digits = std::array<i64, ExactSum::limb_count + 2>;

// Carries until every digit but the last, which keeps the sign, lies in [0, 2^27).
void carry(Digits& digits) {
  for (std::size_t i = 0; i + 1 < digits.size(); ++i) {
    digits[i + 1] += digits[i] >> digit_bits;
    digits[i] &= (i64{1} << digit_bits) - 1;
  }
}

}  // namespace

double rounded(const ExactSum& sum) {
  Digits digits{};
  std::copy(std::begin(sum.limbs), std::end(sum.limbs), digits.begin());
  carry(digits);
  const bool negative = digits.back() < 0;
  if (negative) {
    for (i64& digit : digits) digit = -digit;
    carry(digits);
  }
  int top = static_cast<int>(digits.size()) - 1;
  while (top > 3 && digits[top] == 0) --top;
  const int bottom = top - 3;
  __extension__ unsigned __int128 leading = 0;
  for (int i = top; i >= bottom; --i) leading = leading << digit_bits | static_cast<u64>(digits[i]);
  // The four leading digits hold at least 82 bits, so their last one can stand for everything below it.
  if (std::any_of(digits.begin(), digits.begin() + bottom, [](i64 digit) { return digit != 0; })) leading |= 1;
  const double magnitude = std::ldexp(static_cast<double>(leading), bottom * digit_bits - 1074);
  return negative ? -magnitude : magnitude;
}

}  // namespace lockstep
