// One step of one asset, whatever its model.
#pragma once

#include "models/asset_layout.hpp"
#include "models/list.hpp"
#include "numerics/triangle.hpp"

namespace lockstep {

// Calls visit(the step's numbers). `processes` is the set that the shape's own is known to be in. Only those are
// compiled.
template <u32 processes, class Real, u32 index = 0, class Visit>
LOCKSTEP_INLINE void with_step(const AssetShape& shape, const StepData& step, const Visit& visit) {
  if constexpr ((processes >> index) % 2 != 0) {
    if (processes >> index == 1 || shape.process.index == index)
      return visit(fetch_step<Processes::At<index>, Real>(step.numbers));
  }
  if constexpr (processes >> index > 1) with_step<processes, Real, index + 1>(shape, step, visit);
}

// What has been done about a step before it is taken.
enum class Preparation {
  none,
  looked_up,  // by look_up
  ordinary,   // and may_be_rare has said no, which leaves a step without branches
};

template <u32 processes, class Real, u32 states>
LOCKSTEP_INLINE void look_up(const AssetShape& shape, const StepData& step, AssetPath<Real, states>& path) {
  with_step<processes, Real>(shape, step, [&]<class Step>(const Step& numbers) LOCKSTEP_INLINE_LAMBDA {
    if constexpr (Step::dimensions.is_local) numbers.look_up(path, step.tables);
  });
}

template <u32 processes, Preparation done = Preparation::none, class Path, class Real, class Own>
LOCKSTEP_INLINE void diffuse(const AssetShape& shape, const StepData& step, Path& path, Real shock, const Own& own) {
  with_step<processes, Real>(shape, step, [&]<class Step>(const Step& numbers) LOCKSTEP_INLINE_LAMBDA {
    if constexpr (done != Preparation::none && Step::dimensions.is_local) {
      numbers.template advance_looked_up<done == Preparation::ordinary>(path, shock, own);
    } else {
      numbers.advance(path, shock, own, step.tables);
    }
  });
}

template <class Step, class Path>
concept HasRandomVol = requires(Step step, Path path) {
  step.expected_deviation(path, nullptr);
};

// Of a driver: see models/links.hpp.
template <u32 processes, class Real, u32 states>
LOCKSTEP_INLINE Real expected_deviation(const AssetShape& shape, const StepData& step,
                                        const AssetPath<Real, states>& path) {
  Real deviation = 0.0;
  with_step<processes, Real>(shape, step, [&]<class Step>(const Step& numbers) LOCKSTEP_INLINE_LAMBDA {
    if constexpr (HasRandomVol<Step, AssetPath<Real, states>>)
      deviation = numbers.expected_deviation(path, step.tables);
  });
  return deviation;
}

// The high word is the same in both precisions.
LOCKSTEP_INLINE bool goes_ex_dividend(const AssetShape& shape, const StepData& step) {
  return high_word(step_at<Adjustments, double>(step.numbers + shape.adjustments_offset()).dividend) != 0;
}

template <u32 processes, class Real, u32 states>
LOCKSTEP_INLINE bool may_be_rare(const AssetShape& shape, const StepData& step, const AssetPath<Real, states>& path) {
  bool is_rare = shape.dividends && goes_ex_dividend(shape, step);
  with_step<processes, Real>(shape, step, [&]<class Step>(const Step& /*numbers*/) LOCKSTEP_INLINE_LAMBDA {
    if constexpr (Step::dimensions.is_local) is_rare |= Step::may_be_rare(path);
  });
  return is_rare;
}

template <class Real>
LOCKSTEP_RARE Real less_dividend(Real log_return, Real share) {
  return log(max(exp(log_return) - share, 0.0));
}

// `shock` is the correlated normal, and own(k) is the asset's normal k >= 1. `others` is like NoOthers.
template <u32 processes, Preparation done = Preparation::none, class Path, class Real, class Own,
          class Others = NoOthers<Real>>
LOCKSTEP_INLINE void advance(const AssetShape& shape, const StepData& step, Path& path, Real shock, const Own& own,
                             const Others& others = {}) {
  // Dividends can take a price to 0 for good. Its bridge then lies where exp gives 0, but stays finite.
  const auto on_bridge = [&] { return shape.dividends ? max(path.log_return, -800.0) : path.log_return; };
  const auto& adjustments = step_at<Adjustments, Real>(step.numbers + shape.adjustments_offset());
  path.bridge_start = on_bridge();
  const double* const links = step.numbers + shape.links_offset();
  diffuse<processes, done>(shape, step, path, shifted_shock(shape.links, links, shock, others), own);
  add_interest(shape.links, links, path, own, others);
  if (shape.quanto) path.log_return = fma(sqrt(path.bridge_variance), adjustments.quanto, path.log_return);
  path.bridge_end = on_bridge();
  if (shape.jumps) {
    const u32 first = shape.process.dimensions.normals;
    step_at<JumpStep, Real>(step.numbers + shape.jumps_offset())
        .advance(path.log_return, own(first), own(first + 1), step.tables);
  }
  if (done != Preparation::ordinary && shape.dividends && goes_ex_dividend(shape, step))
    path.log_return = less_dividend<Real>(path.log_return, adjustments.dividend);
}

// The normal of a step, given those of its two halves.
template <class Real>
LOCKSTEP_INLINE Real paired_normal(Real first, Real second) {
  return (first + second) * 0.7071067811865476;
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
