// How one step of an asset or a rate depends on the others of its path, beyond the correlation of their shocks.
//
// A path's random rates come after its assets, and move first. An asset earns the interest of its currency over the
// step, and a pair also forgoes that of its base. Each model is written under the measure of its own currency. Under
// that of the payments, its shock gains a mean (Girsanov): its correlation with each pair on the way between the two,
// times that pair's deviation over the step. A *driver* is such a pair whose vol is random.
#pragma once

#include "numerics/lane.hpp"

namespace lockstep {

inline constexpr u32 most_links = 15;  // of a path's rates, and of its drivers

// What decides the code. Rates count from 1, and 0 is none.
struct Links {
  u32 earns = 0, forgoes = 0;
  bool is_shifted = false;
  u32 drivers = 0;      // all those of the path, if its shift depends on any
  u32 later_rates = 0;  // of a rate: the path's after it, whose residual normals it shares

  LOCKSTEP_INLINE constexpr u32 key() const {
    return earns << 13 | forgoes << 9 | drivers << 5 | later_rates << 1 | u32{is_shifted};
  }

  // Their numbers in a step: the shift and its slope by each driver's deviation; then, for each later rate, the
  // loadings of the interest and of x on its residual normal.
  LOCKSTEP_INLINE constexpr u32 loadings() const { return is_shifted ? 1 + drivers : 0; }
  LOCKSTEP_INLINE constexpr u32 numbers() const { return loadings() + 2 * later_rates; }
};

// The order in which a step moves them.
LOCKSTEP_INLINE constexpr u32 asset_in_turn(u32 turn, u32 assets, u32 rates) {
  return turn < rates ? assets - rates + turn : turn - rates;
}

// The residual normal of a later rate, counted from a rate's own first normal.
LOCKSTEP_INLINE constexpr u32 later_residual(u32 later_rate) { return 3 + 2 * later_rate; }

// Of a rate, over the step that it has just taken.
template <class Path>
LOCKSTEP_INLINE auto interest_of(const Path& rate) {
  return rate.bridge_end - rate.bridge_start;
}

// What a step reads of the others: interest(rate from 0) over this step, and deviation(driver). This is for no links.
template <class Real>
struct NoOthers {
  LOCKSTEP_INLINE Real interest(u32 /*rate*/) const { return 0.0; }
  LOCKSTEP_INLINE Real deviation(u32 /*driver*/) const { return 0.0; }
};

template <class Real, class Others>
LOCKSTEP_INLINE Real shifted_shock(const Links& links, const double* numbers, Real shock, const Others& others) {
  if (!links.is_shifted) return shock;
  Real shift = given<Real>(numbers[0]);
  for (u32 k = 0; k != links.drivers; ++k) shift = fma(others.deviation(k), given<Real>(numbers[1 + k]), shift);
  return shock + shift;
}

// After the diffusion.
template <class Path, class Own, class Others>
LOCKSTEP_INLINE void add_interest(const Links& links, const double* numbers, Path& path, const Own& own,
                                  const Others& others) {
  using Real = decltype(path.log_return);
  if (links.earns != 0) path.log_return = path.log_return + others.interest(links.earns - 1);
  if (links.forgoes != 0) path.log_return = path.log_return - others.interest(links.forgoes - 1);
  numbers += links.loadings();
  for (u32 k = 0; k != links.later_rates; ++k, numbers += 2) {
    const Real normal = own(later_residual(k));
    path.log_return = fma(normal, given<Real>(numbers[0]), path.log_return);
    path.states[0] = fma(normal, given<Real>(numbers[1]), path.states[0]);
  }
}

}  // namespace lockstep
