// What a thread holds of a sample. `Shape` is the struct that engine/cuda/source.cpp writes for a batch.
#pragma once

#include "engine/cuda/kernel/architecture.hpp"
#include "engine/plan/tally.hpp"
#include "engine/program/operation.hpp"
#include "models/asset.hpp"

namespace lockstep {

// The batches that share the paths. Each one's arrays follow the last one's; see engine/cuda/convoys.hpp.
struct Members {
  u32 count = 1;
  u32 stride = 0;                            // in doubles
  u32 varied_asset = 0, varied_numbers = 0;  // see Launch

  // Calls body(which, how far its arrays lie past the first's).
  template <class Shape, class Body>
  LOCKSTEP_INLINE void each(const Body& body) const {
    LOCKSTEP_UNROLL
    for (u32 which = 0; which < Shape::members; ++which) {
      if (which != 0 && which >= count) break;
      body(which, u64{which} * stride);
    }
  }

  // Likewise along a path. Members that move an asset for themselves would each wait for memory in turn if branches lay
  // between them, so then the last stands in for any that the convoy lacks.
  template <class Shape, class Body>
  LOCKSTEP_INLINE void each_walking(const Body& body) const {
    if constexpr (!Shape::varies) return each<Shape>(body);
    LOCKSTEP_UNROLL
    for (u32 which = 0; which < Shape::members; ++which) body(which, offset_of(which));
  }

  // Those after the first, if they move an asset for themselves.
  template <class Shape, class Body>
  LOCKSTEP_INLINE void each_follower(const Body& body) const {
    LOCKSTEP_UNROLL
    for (u32 which = 1; Shape::varies && which < Shape::members; ++which) body(which, offset_of(which));
  }

  LOCKSTEP_INLINE u64 offset_of(u32 which) const {
    return which == 0 ? 0 : u64{which < count ? which : count - 1} * stride;
  }
};

// Calls body(k) for an asset's log return and states. Each k is a constant, which keeps them in registers.
template <class Shape, class Body>
LOCKSTEP_INLINE void each_state(const AssetLayout& asset, const Body& body) {
  LOCKSTEP_UNROLL
  for (u32 k = 0; k < Shape::most_states; ++k) {
    if (k < asset.shape.states()) body(k);
  }
}

template <class Shape>
struct Path {
  using Real = typename Shape::Real;

  using Asset = AssetPath<Real, Shape::most_states - 1>;

  Asset assets[Shape::assets];
  Asset varied[Shape::members];  // each follower's own copy of one of them, if Shape::varies
  Real growths[Shape::assets];   // only those that Shape::grow sets
  Real deviations[Shape::drivers + 1];
  Real draws[Shape::own_draws + 1];
  Real states[Shape::members][Shape::states];
  double* trace;  // where an event's next output goes

  // In a sweep, the next step's part of the tape. The lanes of a chunk take turns.
  float* floats;
  double* doubles;

  // For the assets' links: see models/links.hpp.
  LOCKSTEP_INLINE Real interest(u32 rate) const {
    return interest_of(assets[Shape::rates == 0 ? 0 : Shape::assets - Shape::rates + rate]);
  }
  LOCKSTEP_INLINE Real deviation(u32 driver) const { return deviations[driver]; }

  LOCKSTEP_INLINE void tape(u32 index, Real value) const {
    if constexpr (Shape::is_taped) floats[index * chunk_lanes] = static_cast<float>(value);
  }

  LOCKSTEP_INLINE void tape_double(u32 index, double value) const {
    if constexpr (Shape::is_taped) doubles[index * chunk_lanes] = value;
  }

  LOCKSTEP_INLINE void tape_states([[maybe_unused]] const AssetLayout& asset) {
    if constexpr (Shape::is_taped) {
      each_state<Shape>(asset,
                        [&](u32 k) { tape(Shape::layout.taped_state(asset.first, k), assets[asset.first.asset][k]); });
    }
  }

  // In a generic lambda, NVRTC 12.0 would not discard the branch.
  LOCKSTEP_INLINE void advance_tape() {
    if constexpr (Shape::is_taped) {
      floats += Shape::layout.step_floats() * chunk_lanes;
      doubles += Shape::layout.step_doubles * chunk_lanes;
    }
  }
};

// A path as the events of a follower see it, if that moves an asset for itself.
template <class Shape>
struct FollowerPath {
  typename Path<Shape>::Asset assets[Shape::assets];
  typename Shape::Real growths[Shape::assets];
  const typename Shape::Real* draws;

  LOCKSTEP_INLINE FollowerPath(const Path<Shape>& path, u32 which, u32 varied_asset) : draws(path.draws) {
    const auto own_growth = growth(Shape::asset(Shape::varied_like).shape, path.varied[which].log_return);
    LOCKSTEP_UNROLL
    for (u32 index = 0; index < Shape::assets; ++index) {
      const bool is_own = Shape::assets == 1 || index == varied_asset;
      assets[index] = path.assets[index];
      growths[index] = path.growths[index];
      if (is_own) assets[index] = path.varied[which];
      if (is_own) growths[index] = own_growth;
    }
  }
};

// What Shape::events takes: it calls run(the path as a member sees it, that member's states, header and step's
// numbers).
template <class Shape>
LOCKSTEP_INLINE auto for_each_member(Path<Shape>& path, Members members, const double* header,
                                     const double* step_numbers) {
  return [&path, members, header, step_numbers](const auto& run) {
    members.each_walking<Shape>([&](u32 which, u64 offset) {
      if constexpr (Shape::varies) {
        FollowerPath<Shape> own(path, which, members.varied_asset);
        if (which != 0) return run(own, path.states[which], header + offset, step_numbers + offset);
      }
      run(path, path.states[which], header + offset, step_numbers + offset);
    });
  };
}

// A path and, if it is antithetic, the one that takes the negatives of its normals.
template <class Shape>
struct Sample {
  Path<Shape> paths[Shape::sample_paths];

  template <class Body>
  LOCKSTEP_INLINE void each(const Body& body) {
    body(paths[0], [](auto z) { return z; });
    if constexpr (Shape::sample_paths == 2) body(paths[1], [](auto z) { return -z; });
  }
};

// states(pair_side) gives a path's states.
template <class Shape, class States>
LOCKSTEP_INLINE double settle_sample(const States& states, const double* trade_numbers) {
  const double first = Shape::settle(states(0), trade_numbers);
  return Shape::sample_paths == 1 ? first
                                  : pair_mean(first, Shape::settle(states(Shape::sample_paths - 1), trade_numbers));
}

}  // namespace lockstep
