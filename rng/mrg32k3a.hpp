// MRG32k3a (L'Ecuyer 1999, "Good parameters and implementations for combined multiple recursive generators"),
// with the seeding, streams and outputs of cuRAND's device API.
#pragma once

#include "rng/box_muller.hpp"
#include "rng/residue.hpp"

namespace lockstep {

// Moves a generator a fixed number of draws ahead: a 3 x 3 matrix for each of its two components.
struct MrgJump {
  u32 first[3][3];
  u32 second[3][3];
};

// Its state is in integers unless `in_doubles`. Both give the same outputs.
template <class Real = double, bool in_doubles = !is_scalar<Real>>
struct Mrg32k3a {
  static constexpr u32 first_modulus = 4294967087U;
  static constexpr u32 second_modulus = 4294944443U;
  static constexpr int stream_bits = 76;  // streams start 2^76 draws apart
  using First = Residue<Real, first_modulus, in_doubles>;
  using Second = Residue<Real, second_modulus, in_doubles>;

  First first[3];  // oldest first
  Second second[3];

  static constexpr double to_uniform = 2.3283065498378288e-10;

  // The next output of the recurrence: a whole number from 1 to first_modulus.
  LOCKSTEP_INLINE Real next() { return next_in_units() * (1 / unit); }

  template <class Lane>
  static LOCKSTEP_INLINE Lane uniform_of(Lane output) {
    return output * to_uniform;
  }

  // In (0, 1]; it does reach 1. Only a state in integers gives another precision than its own.
  template <class Result = Real>
  LOCKSTEP_INLINE Result uniform() {
    if constexpr (is_single<Result>) {
      return uniform_of(Result(static_cast<float>(next_in_units())));
    } else {
      return next_in_units() * LOCKSTEP_KEPT(per_thread, to_uniform / unit);
    }
  }

  // Moves on like next(), for angle_at, which needs the output only up to a whole turn.
  LOCKSTEP_INLINE Real next_unwrapped() {
    step();
    return first[2].distance(second[2]);
  }

  // That of the output's uniform, in turns. Its quarters come off exactly, so whole turns need not come off first.
  template <class Lane>
  static LOCKSTEP_INLINE Angle<Lane> angle_at(Lane unwrapped) {
    const Lane key =
        fma(unwrapped, LOCKSTEP_KEPT(per_thread, to_uniform / unit), LOCKSTEP_KEPT(uniform, rounding_shift / 4));
    const Lane rest = fma(key - rounding_shift / 4, LOCKSTEP_KEPT(uniform, first_modulus * -unit), unwrapped);
    return {key, rest * LOCKSTEP_KEPT(per_thread, to_uniform / unit)};
  }

  friend LOCKSTEP_INLINE Pair<Real> normal_pair(Mrg32k3a& generator) {
    const Real for_radius = generator.uniform();
    return box_muller(for_radius, angle_at(generator.next_unwrapped()));
  }

  // The same state in another form.
  template <class Other>
  LOCKSTEP_INLINE Other as() const {
    Other other;
    LOCKSTEP_UNROLL
    for (int i = 0; i < 3; ++i) {
      other.first[i] = Other::First::from_stored(first[i].stored());
      other.second[i] = Other::Second::from_stored(second[i].stored());
    }
    return other;
  }

  // The output stretched over 32 bits, as curand() gives it.
  LOCKSTEP_INLINE u32 word() { return static_cast<u32>(next() * 1.000000048662); }

  LOCKSTEP_INLINE Mrg32k3a jumped(const MrgJump& jump) const {
    Mrg32k3a result;
    LOCKSTEP_UNROLL
    for (int i = 0; i < 3; ++i) {
      result.first[i] = First::dot(jump.first[i], first);
      result.second[i] = Second::dot(jump.second[i], second);
    }
    return result;
  }

 private:
  static constexpr double unit = First::unit;

  LOCKSTEP_INLINE auto next_in_units() {
    step();
    return first[2].positive_distance(second[2]);
  }

  LOCKSTEP_INLINE void step() {
    push(first, First::template difference<1403580, 810728>(first[1], first[0]));
    push(second, Second::template difference<527612, 1370589>(second[2], second[0]));
  }

  template <class Component>
  static LOCKSTEP_INLINE void push(Component (&state)[3], Component newest) {
    state[0] = state[1];
    state[1] = state[2];
    state[2] = newest;
  }
};

}  // namespace lockstep
