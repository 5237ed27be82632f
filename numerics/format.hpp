// What formulas need to know of the two floating-point formats.
#pragma once

namespace lockstep {

using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

template <class Element>
struct FormatOf;

template <>
struct FormatOf<double> {
  using Bits = i64;

  // Adding this rounds a number below a third of it to the nearest integer, and leaves that integer in the low bits.
  static constexpr double rounding_shift = 0x1.8p52;
  static constexpr double least_normal = 0x1p-1022, largest = 0x1.fffffffffffffp1023;
  static constexpr double negligible = 1e-200;  // a floor that is still moderate

  // Of exp: where its result is a normal number with room to spare, and where that is surely 0 and infinite.
  static constexpr double moderate_exponent = 700, underflow = -746, overflow = 710;
  static constexpr double far_power = 512, far = 0x1p512;

  // Of the high word: the 32 bits that hold the sign and the exponent.
  static constexpr u32 exponent_shift = 20, lowest_mantissa_word = 0x3fe78000U, inverse_root_word = 0x5fe6eb50U;
};

template <>
struct FormatOf<float> {
  using Bits = int;

  static constexpr double rounding_shift = 0x1.8p23;
  static constexpr double least_normal = 0x1p-126, largest = 0x1.fffffep127;
  static constexpr double negligible = 0x1p-100;

  static constexpr double moderate_exponent = 80, underflow = -105, overflow = 89;
  static constexpr double far_power = 64, far = 0x1p64;

  static constexpr u32 exponent_shift = 23, lowest_mantissa_word = 0x3f3c0000U, inverse_root_word = 0x5f375a80U;
};

}  // namespace lockstep
