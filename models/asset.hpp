// One step of one asset, whatever its model.
#pragma once

#include "models/asset_layout.hpp"
#include "models/list.hpp"
#include "numerics/triangle.hpp"

namespace lockstep {

// `processes` is the set that the shape's own is known to be in. Only those are compiled.
template <u32 processes, u32 index = 0, class Path, class Real, class Own>
LOCKSTEP_INLINE void diffuse(const AssetShape& shape, const StepData& step, Path& path, Real shock, const Own& own) {
  if constexpr ((processes >> index) % 2 != 0) {
    if (processes >> index == 1 || shape.process.index == index)
      return step_at<Processes::At<index>, Real>(step.numbers).advance(path, shock, own, step.tables);
  }
  if constexpr (processes >> index > 1) diffuse<processes, index + 1>(shape, step, path, shock, own);
}

// The high word is the same in both precisions.
LOCKSTEP_INLINE bool goes_ex_dividend(const AssetShape& shape, const StepData& step) {
  return high_word(step_at<Adjustments, double>(step.numbers + shape.adjustments_offset()).dividend) != 0;
}

template <class Real>
LOCKSTEP_RARE Real less_dividend(Real log_return, Real share) {
  return log(max(exp(log_return) - share, 0.0));
}

// `shock` is the correlated normal, and own(k) is the asset's normal k >= 1.
template <u32 processes, class Path, class Real, class Own>
LOCKSTEP_INLINE void advance(const AssetShape& shape, const StepData& step, Path& path, Real shock, const Own& own) {
  // Dividends can take a price to 0 for good. Its bridge then lies where exp gives 0, but stays finite.
  const auto on_bridge = [&] { return shape.dividends ? max(path.log_return, -800.0) : path.log_return; };
  const auto& adjustments = step_at<Adjustments, Real>(step.numbers + shape.adjustments_offset());
  path.bridge_start = on_bridge();
  diffuse<processes>(shape, step, path, shock, own);
  if (shape.quanto) path.log_return = fma(sqrt(path.bridge_variance), adjustments.quanto, path.log_return);
  path.bridge_end = on_bridge();
  if (shape.jumps) {
    const u32 first = shape.process.dimensions.normals;
    step_at<JumpStep, Real>(step.numbers + shape.jumps_offset())
        .advance(path.log_return, own(first), own(first + 1), step.tables);
  }
  if (shape.dividends && goes_ex_dividend(shape, step))
    path.log_return = less_dividend<Real>(path.log_return, adjustments.dividend);
}

// price / spot
template <class Real>
LOCKSTEP_INLINE Real growth(const AssetShape& shape, Real log_return) {
  return shape.moderate ? exp_moderate(log_return) : exp(log_return);
}

// The correlated normal of `asset`, from the independent ones and a lower-triangular factor packed by rows.
template <class Real, class Independent>
LOCKSTEP_INLINE Real correlate(const double* factor, u32 asset, const Independent& independent) {
  if (asset == 0) return independent(0);
  const double* row = factor + triangle_row(asset);
  Real sum = independent(0) * given<Real>(row[0]);
  for (u32 other = 1; other <= asset; ++other) sum = fma(independent(other), given<Real>(row[other]), sum);
  return sum;
}

}  // namespace lockstep
