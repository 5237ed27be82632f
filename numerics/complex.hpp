// Complex numbers of moderate size, with the same bits everywhere. std::complex would call the C library.
#pragma once

#include "numerics/exp.hpp"
#include "numerics/log.hpp"
#include "numerics/sincos.hpp"

namespace lockstep {

inline constexpr double pi = 3.141592653589793;

struct Complex {
  double real = 0, imaginary = 0;

  friend Complex operator+(Complex a, Complex b) { return {a.real + b.real, a.imaginary + b.imaginary}; }
  friend Complex operator+(Complex a, double b) { return {a.real + b, a.imaginary}; }
  friend Complex operator-(Complex a) { return {-a.real, -a.imaginary}; }
  friend Complex operator-(Complex a, Complex b) { return a + -b; }
  friend Complex operator-(double a, Complex b) { return -b + a; }
  friend Complex operator*(double a, Complex b) { return {a * b.real, a * b.imaginary}; }
  friend Complex operator*(Complex a, Complex b) {
    return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  }
};

inline double squared_modulus(Complex z) { return z.real * z.real + z.imaginary * z.imaginary; }

inline Complex inverse(Complex z) { return 1 / squared_modulus(z) * Complex{z.real, -z.imaginary}; }

// The number of modulus 1 at this angle.
inline Complex rotation(double radians) {
  const SinCos<double> pair = sincos_turns(radians * (0.5 / pi));
  return {pair.cos, pair.sin};
}

// From -pi to pi, for a number other than 0. A guess within 0.005 leaves an angle that three terms of a series settle.
inline double argument(Complex z) {
  const double across = abs(z.real);
  const double up = abs(z.imaginary);
  const double ratio = min(across, up) / max(across, up);
  double guess = ratio * (pi / 4 + 0.273 * (1 - ratio));
  if (up > across) guess = pi / 2 - guess;
  if (z.real < 0) guess = pi - guess;
  if (z.imaginary < 0) guess = -guess;
  const Complex rest = z * rotation(-guess);
  const double tangent = rest.imaginary / rest.real;
  const double square = tangent * tangent;
  return guess + tangent * (1 - square * (1.0 / 3 - square / 5));
}

inline Complex exp(Complex z) { return exp(z.real) * rotation(z.imaginary); }
inline Complex log(Complex z) { return {log(squared_modulus(z)) / 2, argument(z)}; }

// The root whose real part is not negative, of a number other than 0.
inline Complex sqrt(Complex z) {
  const double larger = sqrt((sqrt(squared_modulus(z)) + abs(z.real)) / 2);
  const double smaller = z.imaginary / (2 * larger);
  return z.real >= 0 ? Complex{larger, smaller} : Complex{abs(smaller), z.imaginary < 0 ? -larger : larger};
}

}  // namespace lockstep
