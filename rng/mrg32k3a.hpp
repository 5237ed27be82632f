// MRG32k3a (L'Ecuyer 1999, "Good parameters and implementations for combined multiple recursive generators"),
// with the seeding, streams and outputs of cuRAND's device API.
#pragma once

#include "rng/residue.hpp"

namespace lockstep {

// Moves a generator a fixed number of draws ahead: a 3 x 3 matrix for each of its two components.
struct MrgJump {
  u32 first[3][3];
  u32 second[3][3];
};

template <class Real = double>
struct Mrg32k3a {
  static constexpr u32 first_modulus = 4294967087U;
  static constexpr u32 second_modulus = 4294944443U;
  static constexpr int stream_bits = 76;  // streams start 2^76 draws apart
  using First = Residue<Real, first_modulus>;
  using Second = Residue<Real, second_modulus>;

  First first[3];  // oldest first
  Second second[3];

  // The next output of the recurrence: a whole number from 1 to first_modulus.
  LOCKSTEP_INLINE Real next() {
    push(first, First::template difference<1403580, 810728>(first[1], first[0]));
    push(second, Second::template difference<527612, 1370589>(second[2], second[0]));
    return first[2].positive_distance(second[2]);
  }

  // In (0, 1]; it does reach 1.
  LOCKSTEP_INLINE Real uniform() { return next() * 2.3283065498378288e-10; }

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
  template <class Component>
  static LOCKSTEP_INLINE void push(Component (&state)[3], Component newest) {
    state[0] = state[1];
    state[1] = state[2];
    state[2] = newest;
  }
};

}  // namespace lockstep
