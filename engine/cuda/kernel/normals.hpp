// A thread's normals, from a source that makes them in pairs.
#pragma once

#include "rng/box_muller.hpp"

namespace lockstep {

// Named, since NVRTC 12.0 takes an inline requirement that is not met for an error.
template <class Source>
concept KeepsSpare = requires(Source source) {
  source.has_spare;
};

// Hands out a source's pairs one normal at a time. Where their place in the pair is known, the flags compile away.
template <class Source>
struct Normals {
  using Real = typename Source::Real;

  Source source;
  Real spare = 0.0;
  bool has_spare = false;

  LOCKSTEP_INLINE Real next() {
    has_spare = !has_spare;
    if (!has_spare) return spare;
    const Pair<Real> pair = source.pair();
    spare = pair.second;
    return pair.first;
  }

  // Between segments, which end after so many steps.
  template <class Visit>
  LOCKSTEP_INLINE void each_parked(const Visit& visit) {
    source.each_parked(visit);
    visit(spare);
  }
  LOCKSTEP_INLINE void resume(u32 steps, u32 step_draws) {
    has_spare = steps * step_draws % 2 != 0;
    source.resume((steps * step_draws + 1) / 2);
  }

  // Whether a run of so many draws could start here, and end with nothing left over.
  template <u32 draws>
  LOCKSTEP_INLINE bool is_aligned() const {
    if constexpr (draws % 4 == 0 && KeepsSpare<Source>) return !has_spare && !source.has_spare;
    return !has_spare;
  }

  // Comes before each such run, and tells the compiler that only whole ones came before.
  template <u32 draws>
  LOCKSTEP_INLINE void start_run() {
    if constexpr (draws % 2 == 0) has_spare = false;
    if constexpr (draws % 4 == 0 && KeepsSpare<Source>) source.has_spare = false;
  }
};

}  // namespace lockstep
