// One step of one asset, whatever its model.
#pragma once

#include "models/black_scholes.hpp"
#include "numerics/exp.hpp"

namespace lockstep {

enum class Diffusion : u32 { black_scholes };

// What decides the code of a step. A kernel has it as a constant.
struct AssetShape {
  Diffusion diffusion;
  bool moderate;  // the log return cannot leave the range of exp_moderate

  bool operator==(const AssetShape&) const = default;

  // The normals that a step takes. The first is the one that is correlated with other assets.
  LOCKSTEP_INLINE constexpr u32 factors() const { return BlackScholesStep::factors; }

  // The doubles that describe a step.
  LOCKSTEP_INLINE constexpr u32 step_size() const { return sizeof(BlackScholesStep) / sizeof(double); }
};

// `step` points at step_size() doubles, `shock` is the correlated normal, and own(k) is the asset's normal k >= 1.
template <class Real, class Own>
LOCKSTEP_INLINE void advance(AssetShape /*shape*/, const double* step, const double* /*tables*/, AssetPath<Real>& path,
                             Real shock, const Own& /*own*/) {
  path.bridge_start = path.log_return;
  reinterpret_cast<const BlackScholesStep*>(step)->advance(path, shock);
  path.bridge_end = path.log_return;
}

// price / spot
template <class Real>
LOCKSTEP_INLINE Real growth(AssetShape shape, Real log_return) {
  return shape.moderate ? exp_moderate(log_return) : exp(log_return);
}

// The correlated normal of `asset`, from the independent ones and a lower-triangular factor packed by rows.
template <class Real, class Independent>
LOCKSTEP_INLINE Real correlate(const double* factor, u32 asset, const Independent& independent) {
  if (asset == 0) return independent(0);
  const double* row = factor + asset * (asset + 1) / 2;
  Real sum = independent(0) * row[0];
  for (u32 other = 1; other <= asset; ++other) sum = fma(independent(other), row[other], sum);
  return sum;
}

}  // namespace lockstep
