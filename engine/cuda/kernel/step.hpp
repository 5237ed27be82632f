// One step of a sample: its assets move, and then its events run.
#pragma once

#include "engine/cuda/kernel/normals.hpp"
#include "engine/cuda/kernel/path.hpp"

namespace lockstep {

// One step's numbers for each asset that a thread moves.
template <class Shape>
struct AssetSteps {
  const double* step_numbers;
  const double* tables;
  Members members;

  LOCKSTEP_INLINE StepData of(const AssetLayout& asset) const { return {step_numbers + asset.first.number, tables}; }
  LOCKSTEP_INLINE StepData of_follower(u64 offset) const {
    return {step_numbers + offset + members.varied_numbers, tables};
  }

  // Calls visit(shape, numbers, the asset's path).
  template <class Visit>
  LOCKSTEP_INLINE void each(Sample<Shape>& sample, const Visit& visit) const {
    sample.each([&](Path<Shape>& path, auto) {
      LOCKSTEP_UNROLL
      for (u32 index = 0; index < Shape::assets; ++index)
        visit(Shape::asset(index).shape, of(Shape::asset(index)), path.assets[index]);
      members.each_follower<Shape>([&](u32 which, u64 offset) {
        visit(Shape::asset(Shape::varied_like).shape, of_follower(offset), path.varied[which]);
      });
    });
  }
};

// normal(index) gives the step's normals, and is asked for them in order.
template <Preparation done, class Shape, class Normal>
LOCKSTEP_INLINE void move_assets(Sample<Shape>& sample, const AssetSteps<Shape>& steps, const double* header,
                                 const Normal& normal) {
  using Real = typename Shape::Real;
  const Members members = steps.members;
  Real independent[Shape::assets];
  Real varied_normals[Shape::most_normals] = {};  // the first is the shock
  LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
  for (u32 index = 0; index < Shape::assets; ++index) {
    const AssetLayout asset = Shape::asset(index);
    Real own[Shape::most_normals];
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < Shape::most_normals; ++k)
      own[k] = k < asset.shape.normals() ? normal(asset.first.normal + k) : Real(0.0);
    independent[index] = own[0];
    const auto shock = correlate<Real>(header + Shape::correlation, index, [&](u32 i) { return independent[i]; });
    LOCKSTEP_UNROLL
    for (u32 k = 0; Shape::varies && k < Shape::most_normals; ++k) {
      if (index == 0 || index == members.varied_asset) varied_normals[k] = k == 0 ? shock : own[k];
    }
    sample.each([&](Path<Shape>& path, auto sign) {
      advance<Shape::processes, done>(
          asset.shape, steps.of(asset), path.assets[index], sign(shock), [&](u32 k) { return sign(own[k]); }, path);
      LOCKSTEP_UNROLL
      for (u32 k = 0; k < Shape::most_normals; ++k) {
        if (k < asset.shape.normals()) path.tape(asset.first.normal + k, sign(own[k]));
      }
      path.tape_states(asset);
    });
  }
  members.each_follower<Shape>([&](u32 which, u64 offset) {
    sample.each([&](Path<Shape>& path, auto sign) {
      advance<Shape::processes, done>(
          Shape::asset(Shape::varied_like).shape, steps.of_follower(offset), path.varied[which],
          sign(varied_normals[0]), [&](u32 k) { return sign(varied_normals[k]); }, path);
    });
  });
}

// Likewise for assets with rates or drivers, which have no followers. The normals are all there already.
template <Preparation done, class Shape>
LOCKSTEP_INLINE void move_linked_assets(Sample<Shape>& sample, const AssetSteps<Shape>& steps, const double* header,
                                        const typename Shape::Real* normals) {
  using Real = typename Shape::Real;
  Real independent[Shape::assets];
  LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
  for (u32 index = 0; index < Shape::assets; ++index) independent[index] = normals[Shape::asset(index).first.normal];
  sample.each([&](Path<Shape>& path, auto) {
    LOCKSTEP_UNROLL
    for (u32 k = 0; k != Shape::drivers; ++k) {
      const AssetLayout driver = Shape::asset(Shape::driver(k));
      path.deviations[k] =
          expected_deviation<Shape::processes>(driver.shape, steps.of(driver), path.assets[driver.first.asset]);
    }
  });
  LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
  for (u32 turn = 0; turn < Shape::assets; ++turn) {
    const u32 index = asset_in_turn(turn, Shape::assets, Shape::rates);
    const AssetLayout asset = Shape::asset(index);
    const auto shock = correlate<Real>(header + Shape::correlation, index, [&](u32 i) { return independent[i]; });
    sample.each([&](Path<Shape>& path, auto sign) {
      const auto own = [&](u32 k) { return sign(normals[asset.first.normal + k]); };
      advance<Shape::processes, done>(asset.shape, steps.of(asset), path.assets[index], sign(shock), own, path);
      LOCKSTEP_UNROLL
      for (u32 k = 0; k < Shape::most_normals; ++k) {
        if (k < asset.shape.normals()) path.tape(asset.first.normal + k, own(k));
      }
      path.tape_states(asset);
    });
  }
}

// The assets' normals of one step, drawn before any is used.
template <class Shape>
struct DrawnNormals {
  static constexpr u32 size = Shape::step_draws / (1 + Shape::pairs_draws) - Shape::own_draws;

  typename Shape::Real drawn[size];

  template <class StepNormals>
  LOCKSTEP_INLINE explicit DrawnNormals(StepNormals& normals) {
    LOCKSTEP_UNROLL_BY(Shape::unrolled_assets == Shape::assets ? size : 1)
    for (auto& normal : drawn) normal = normals.next();
  }

  template <Preparation done>
  LOCKSTEP_INLINE void move(Sample<Shape>& sample, const AssetSteps<Shape>& steps, const double* header) const {
    if constexpr (Shape::is_linked) {
      move_linked_assets<done>(sample, steps, header, drawn);
    } else {
      move_assets<done>(sample, steps, header, [&](u32 index) { return drawn[index]; });
    }
  }
};

// The tables are read while the normals are drawn. One branch then covers all that is rare, so the assets' arithmetic
// can be interleaved.
template <class Shape, class StepNormals>
LOCKSTEP_INLINE void look_up_and_move(Sample<Shape>& sample, const AssetSteps<Shape>& steps, const double* header,
                                      StepNormals& normals) {
  using Asset = typename Path<Shape>::Asset;
  steps.each(sample, [](const AssetShape& shape, const StepData& step, Asset& path)
                         LOCKSTEP_INLINE_LAMBDA { look_up<Shape::processes>(shape, step, path); });
  const DrawnNormals<Shape> drawn(normals);
  bool is_rare = false;
  steps.each(sample, [&](const AssetShape& shape, const StepData& step, const Asset& path)
                         LOCKSTEP_INLINE_LAMBDA { is_rare |= may_be_rare<Shape::processes>(shape, step, path); });
#if defined(__CUDA_ARCH__)
  is_rare = __any_sync(__activemask(), is_rare) != 0;  // so that a warp runs one branch
#endif
  if (is_rare) return drawn.template move<Preparation::looked_up>(sample, steps, header);
  drawn.template move<Preparation::ordinary>(sample, steps, header);
}

// The normals of one step that draws for two halves: see Batch::pairs_draws.
template <class Shape>
struct PairedNormals {
  static constexpr u32 half = Shape::step_draws / 2;

  typename Shape::Real drawn[Shape::step_draws];
  u32 taken = 0;

  template <class Source>
  LOCKSTEP_INLINE explicit PairedNormals(Normals<Source>& normals) {
    LOCKSTEP_UNROLL_BY(Shape::unrolled_assets > 1 || Shape::assets == 1 ? Shape::step_draws : 1)
    for (auto& normal : drawn) normal = normals.next();
    LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
    for (u32 index = 0; index < Shape::assets; ++index) {
      const AssetLayout asset = Shape::asset(index);
      LOCKSTEP_UNROLL
      for (u32 k = 0; k < Shape::most_normals; ++k) {
        auto* const own = drawn + asset.first.normal;
        if (k < asset.shape.process.dimensions.normals) own[k] = paired_normal(own[k], own[half + k]);
      }
    }
  }

  LOCKSTEP_INLINE auto next() { return drawn[taken++]; }
};

template <class Shape, class StepNormals>
LOCKSTEP_INLINE void take_step_on(Sample<Shape>& sample, StepNormals& normals, const double* header,
                                  const double* step_numbers, const double* tables, Members members) {
  using Real = typename Shape::Real;
  const AssetSteps<Shape> steps = {step_numbers, tables, members};
  if constexpr (Shape::looks_up) {
    look_up_and_move(sample, steps, header, normals);
  } else if constexpr (Shape::is_linked) {
    DrawnNormals<Shape>(normals).template move<Preparation::none>(sample, steps, header);
  } else {
    move_assets<Preparation::none>(sample, steps, header,
                                   [&](u32 /*index*/) LOCKSTEP_INLINE_LAMBDA { return normals.next(); });
  }
  LOCKSTEP_UNROLL
  for (u32 k = 0; k != Shape::own_draws; ++k) {
    const Real z = normals.next();
    sample.each([&](Path<Shape>& path, auto sign) {
      path.tape(Shape::step_draws - Shape::own_draws + k, path.draws[k] = sign(z));
    });
  }
  sample.each([&](Path<Shape>& path, auto) {
    Shape::grow(path);
    Shape::events(step_numbers, for_each_member(path, members, header, step_numbers));
    path.advance_tape();
  });
}

template <class Shape, class Source>
LOCKSTEP_INLINE void take_step(Sample<Shape>& sample, Normals<Source>& normals, const double* header,
                               const double* step_numbers, const double* tables, Members members) {
  if constexpr (Shape::pairs_draws) {
    PairedNormals<Shape> paired(normals);
    take_step_on(sample, paired, header, step_numbers, tables, members);
  } else {
    take_step_on(sample, normals, header, step_numbers, tables, members);
  }
}

}  // namespace lockstep
