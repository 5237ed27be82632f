// Two lanes side by side as one. Their instructions alternate, which hides the latency of a long polynomial.
#pragma once

#include "numerics/single.hpp"

namespace lockstep {

template <class Half>
struct Twice {
  using Element = typename Half::Element;
  static constexpr int width = 2 * Half::width;
  Half l, r;

  struct Mask {
    typename Half::Mask l, r;
    friend LOCKSTEP_INLINE Mask operator&&(Mask a, Mask b) { return {a.l && b.l, a.r && b.r}; }
    friend LOCKSTEP_INLINE Mask operator||(Mask a, Mask b) { return {a.l || b.l, a.r || b.r}; }
    friend LOCKSTEP_INLINE Mask operator!(Mask a) { return {!a.l, !a.r}; }
    friend LOCKSTEP_INLINE bool any(Mask a) { return any(a.l || a.r); }
    friend LOCKSTEP_INLINE Twice select(Mask m, Twice a, Twice b) {
      return {select(m.l, a.l, b.l), select(m.r, a.r, b.r)};
    }
  };

  Twice() = default;
#if !defined(__clang__)
  // GCC makes a default copy in pieces of 16 bytes, and the load that follows then stalls. That would add half to
  // AVX2's time for normals.
  LOCKSTEP_INLINE Twice(const Twice& other) : l(other.l), r(other.r) {}
  LOCKSTEP_INLINE Twice& operator=(const Twice& other) {
    l = other.l;
    r = other.r;
    return *this;
  }
#endif
  LOCKSTEP_INLINE Twice(Half left, Half right) : l(left), r(right) {}
  LOCKSTEP_INLINE Twice(double x) : l(x), r(x) {}
  LOCKSTEP_INLINE Twice(Single x) requires is_single<Half> : l(x), r(x) {}
  LOCKSTEP_INLINE Twice(Narrowed x) requires is_single<Half> : l(x), r(x) {}

  using Words = typename Half::Words;
  static LOCKSTEP_INLINE Words wide_product(Words x, u32 y) { return Half::wide_product(x, y); }

  static LOCKSTEP_INLINE Twice load(const double* from) { return {Half::load(from), Half::load(from + Half::width)}; }
  LOCKSTEP_INLINE void store(double* to) const {
    l.store(to);
    r.store(to + Half::width);
  }

  friend LOCKSTEP_INLINE Twice operator+(Twice a, Twice b) { return {a.l + b.l, a.r + b.r}; }
  friend LOCKSTEP_INLINE Twice operator-(Twice a, Twice b) { return {a.l - b.l, a.r - b.r}; }
  friend LOCKSTEP_INLINE Twice operator*(Twice a, Twice b) { return {a.l * b.l, a.r * b.r}; }
  friend LOCKSTEP_INLINE Twice operator/(Twice a, Twice b) { return {a.l / b.l, a.r / b.r}; }
  friend LOCKSTEP_INLINE Twice operator-(Twice a) { return {-a.l, -a.r}; }
  friend LOCKSTEP_INLINE Mask operator<(Twice a, Twice b) { return {a.l < b.l, a.r < b.r}; }
  friend LOCKSTEP_INLINE Mask operator<=(Twice a, Twice b) { return {a.l <= b.l, a.r <= b.r}; }
  friend LOCKSTEP_INLINE Mask operator==(Twice a, Twice b) { return {a.l == b.l, a.r == b.r}; }

  friend LOCKSTEP_INLINE Twice fma(Twice a, Twice b, Twice c) { return {fma(a.l, b.l, c.l), fma(a.r, b.r, c.r)}; }
  friend LOCKSTEP_INLINE Twice abs(Twice a) { return {abs(a.l), abs(a.r)}; }
  friend LOCKSTEP_INLINE Twice sqrt(Twice a) { return {sqrt(a.l), sqrt(a.r)}; }
  friend LOCKSTEP_INLINE Twice sqrt_moderate(Twice a) { return {sqrt_moderate(a.l), sqrt_moderate(a.r)}; }
  friend LOCKSTEP_INLINE Twice min(Twice a, Twice b) { return {min(a.l, b.l), min(a.r, b.r)}; }
  friend LOCKSTEP_INLINE Twice max(Twice a, Twice b) { return {max(a.l, b.l), max(a.r, b.r)}; }

  friend LOCKSTEP_INLINE Twice lookup(const Element* table, Twice key) {
    return {lookup(table, key.l), lookup(table, key.r)};
  }
  friend LOCKSTEP_INLINE Pair<Twice> lookup_pair(const double* table, Twice key) {
    const Pair<Half> left = lookup_pair(table, key.l);
    const Pair<Half> right = lookup_pair(table, key.r);
    return {{left.first, right.first}, {left.second, right.second}};
  }
  // If no position is wanted in both halves, one half does for both.
  template <class Function, class... More>
  friend LOCKSTEP_INLINE Pair<Twice> sparsely(Mask wanted, const Function& function, Twice first, More... more) {
    if (any(wanted.l && wanted.r)) return function(wanted, first, more...);
    const Pair<Half> half = sparsely(wanted.l || wanted.r, function, select(wanted.l, first.l, first.r),
                                     select(wanted.l, more.l, more.r)...);
    return {{half.first, half.first}, {half.second, half.second}};
  }
  friend LOCKSTEP_INLINE Twice add_to_top_bits(Twice x, Twice key) {
    return {add_to_top_bits(x.l, key.l), add_to_top_bits(x.r, key.r)};
  }
  friend LOCKSTEP_INLINE Mask is_odd(Twice key) { return {is_odd(key.l), is_odd(key.r)}; }
  friend LOCKSTEP_INLINE Twice flip_sign(Twice x, Twice key) { return {flip_sign(x.l, key.l), flip_sign(x.r, key.r)}; }
  friend LOCKSTEP_INLINE Twice rough_inverse_root(Twice x) {
    return {rough_inverse_root(x.l), rough_inverse_root(x.r)};
  }
  friend LOCKSTEP_INLINE Split<Twice> split(Twice x, const Element* first, const Element* second) {
    const Split<Half> a = split(x.l, first, second);
    const Split<Half> b = split(x.r, first, second);
    return {{a.mantissa, b.mantissa},
            {a.exponent, b.exponent},
            {{a.cell.first, b.cell.first}, {a.cell.second, b.cell.second}}};
  }
};

}  // namespace lockstep
