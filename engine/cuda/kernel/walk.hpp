// One sample, start to finish, in one thread.
#pragma once

#include "engine/cuda/kernel/step.hpp"
#include "engine/cuda/kernel/stop.hpp"

namespace lockstep {

template <class Shape>
LOCKSTEP_INLINE void start_assets(Path<Shape>& path, const double* header, const double* restart) {
  LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
  for (u32 index = 0; index < Shape::assets; ++index) {
    const AssetLayout asset = Shape::asset(index);
    each_state<Shape>(asset, [&](u32 k) {
      path.assets[index][k] = given<typename Shape::Real>(asset.start(k, header + Shape::starts, restart));
    });
  }
}

template <class Shape>
LOCKSTEP_INLINE void start_sample(Sample<Shape>& sample, const double* header, const double* restart, Members members) {
  using Real = typename Shape::Real;
  sample.each([&](Path<Shape>& path, auto) {
    start_assets(path, header, restart);
    members.each_follower<Shape>([&](u32 which, u64 offset) {
      each_state<Shape>(Shape::asset(Shape::varied_like), [&](u32 k) {
        const AssetLayout asset = Shape::asset(members.varied_asset);
        path.varied[which][k] = given<Real>(asset.start(k, header + offset + Shape::starts, nullptr));
      });
    });
    members.each_walking<Shape>([&](u32 which, u64 offset) {
      const double* const states =
          restart != nullptr ? restart + restart_size(Shape::asset_states) : header + offset + Shape::first_states;
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < Shape::states; ++i) path.states[which][i] = given<Real>(states[i]);
    });
  });
}

// From the step whose numbers these are.
template <class Shape, class Source>
LOCKSTEP_INLINE void take_steps(Sample<Shape>& sample, Normals<Source>& normals, const double* header,
                                const double* step_numbers, const double* tables, u32 steps, const u32* stop,
                                Members members) {
  constexpr u32 run = Shape::unrolled_steps;
  LOCKSTEP_UNROLL_BY(1)
  for (u32 left = Shape::one_step ? 1 : steps; left != 0; --left, step_numbers += Shape::step_size) {
    if (run > 1 && normals.template is_aligned<run * Shape::step_draws>()) {
      LOCKSTEP_UNROLL_BY(1)
      for (; left >= run; left -= run) {
        poll_stop<Shape>(stop, left, run);
        normals.template start_run<run * Shape::step_draws>();
        LOCKSTEP_UNROLL
        for (u32 k = 0; k < run; ++k, step_numbers += Shape::step_size)
          take_step(sample, normals, header, step_numbers, tables, members);
      }
      if (left == 0) break;
    }
    poll_stop<Shape>(stop, left);
    normals.template start_run<Shape::step_draws>();
    take_step(sample, normals, header, step_numbers, tables, members);
  }
}

// Runs the closing events. `step_numbers` are those of all `steps`.
template <class Shape>
LOCKSTEP_INLINE void close_sample(Sample<Shape>& sample, const double* header, const double* step_numbers, u32 steps,
                                  Members members) {
  step_numbers += Shape::one_step ? 0 : u64{steps - 1} * Shape::step_size;
  sample.each([&](Path<Shape>& path, auto) {
    Shape::last_events(step_numbers, for_each_member(path, members, header, step_numbers));
  });
}

template <class Shape, class Source>
LOCKSTEP_INLINE void walk(Sample<Shape>& sample, Normals<Source>& normals, const double* header,
                          const double* step_numbers, const double* tables, u32 steps, const u32* stop,
                          const double* restart = nullptr, Members members = {}) {
  start_sample(sample, header, restart, members);
  const u32 taken = restart != nullptr ? static_cast<u32>(*restart) : 0;
  take_steps(sample, normals, header, step_numbers + u64{taken} * Shape::step_size, tables, steps - taken, stop,
             members);
  close_sample(sample, header, step_numbers, steps, members);
}

}  // namespace lockstep
