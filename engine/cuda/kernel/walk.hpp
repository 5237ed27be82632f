// One sample, start to finish, in one thread. `Shape` is the struct that engine/cuda/source.cpp writes for a batch.
#pragma once

#include "engine/cuda/kernel/stop.hpp"
#include "engine/plan/tally.hpp"
#include "engine/program/operation.hpp"
#include "models/asset.hpp"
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

  // Tells the compiler that only whole such runs came before.
  template <u32 draws>
  LOCKSTEP_INLINE void assume_aligned() {
    if constexpr (draws % 2 == 0) has_spare = false;
    if constexpr (draws % 4 == 0 && KeepsSpare<Source>) source.has_spare = false;
  }
};

// The batches that share the paths. Each one's arrays follow the last one's; see engine/cuda/convoys.hpp.
struct Members {
  u32 count = 1;
  u32 stride = 0;  // in doubles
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

  // Likewise, for those after the first that move an asset for themselves.
  template <class Shape, class Body>
  LOCKSTEP_INLINE void each_follower(const Body& body) const {
    each<Shape>([&](u32 which, u64 offset) {
      if (Shape::varies && which != 0) body(which, offset);
    });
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
  Real growths[Shape::assets];  // only those that Shape::grow sets
  Real draws[Shape::own_draws + 1];
  Real states[Shape::members][Shape::states];
  double* trace;  // where an event's next output goes

  // In a sweep, the next step's part of the tape. The lanes of a chunk take turns.
  float* floats;
  double* doubles;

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

// Calls run(the path as a member sees it, its states, how far its arrays lie past the first's).
template <class Shape, class Run>
LOCKSTEP_INLINE void each_member(Path<Shape>& path, Members members, const Run& run) {
  if constexpr (Shape::varies) {
    run(path, path.states[0], 0);
    members.each_follower<Shape>([&](u32 which, u64 offset) {
      FollowerPath<Shape> own(path, which, members.varied_asset);
      run(own, path.states[which], offset);
    });
  } else {
    members.each<Shape>([&](u32 which, u64 offset) { run(path, path.states[which], offset); });
  }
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

// Members take turns, so each would wait for its own columns. The lanes fetch a sector each meanwhile.
template <class Shape>
LOCKSTEP_INLINE void prefetch_columns([[maybe_unused]] const double* step_numbers, [[maybe_unused]] Members members) {
#ifdef __CUDA_ARCH__
  if constexpr (Shape::members > 1 && Shape::step_size >= Shape::asset_columns + 16) {
    const double* own =
        step_numbers + ::min(Shape::asset_columns + threadIdx.x % chunk_lanes * 4, Shape::step_size - 1);
    members.each<Shape>([&](u32, u64 offset) { asm volatile("prefetch.global.L1 [%0];" ::"l"(own + offset)); });
  }
#endif
}

template <class Shape, class Source>
LOCKSTEP_INLINE void take_step(Sample<Shape>& sample, Normals<Source>& normals, const double* header,
                               const double* step_numbers, const double* tables, Members members) {
  using Real = typename Shape::Real;
  prefetch_columns<Shape>(step_numbers, members);
  Real independent[Shape::assets];
  Real varied_normals[Shape::most_normals] = {};  // the first is the shock
  LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
  for (u32 index = 0; index < Shape::assets; ++index) {
    const AssetLayout asset = Shape::asset(index);
    Real own[Shape::most_normals];
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < Shape::most_normals; ++k) own[k] = k < asset.shape.normals() ? normals.next() : Real(0.0);
    independent[index] = own[0];
    const auto shock = correlate<Real>(header + Shape::correlation, index, [&](u32 i) { return independent[i]; });
    LOCKSTEP_UNROLL
    for (u32 k = 0; Shape::varies && k < Shape::most_normals; ++k) {
      if (index == 0 || index == members.varied_asset) varied_normals[k] = k == 0 ? shock : own[k];
    }
    sample.each([&](Path<Shape>& path, auto sign) {
      advance<Shape::processes>(asset.shape, {step_numbers + asset.first.number, tables}, path.assets[index],
                                sign(shock), [&](u32 k) { return sign(own[k]); });
      LOCKSTEP_UNROLL
      for (u32 k = 0; k < Shape::most_normals; ++k) {
        if (k < asset.shape.normals()) path.tape(asset.first.normal + k, sign(own[k]));
      }
      path.tape_states(asset);
    });
  }
  members.each_follower<Shape>([&](u32 which, u64 offset) {
    sample.each([&](Path<Shape>& path, auto sign) {
      advance<Shape::processes>(Shape::asset(Shape::varied_like).shape,
                                {step_numbers + offset + members.varied_numbers, tables}, path.varied[which],
                                sign(varied_normals[0]), [&](u32 k) { return sign(varied_normals[k]); });
    });
  });
  LOCKSTEP_UNROLL
  for (u32 k = 0; k != Shape::own_draws; ++k) {
    const Real z = normals.next();
    sample.each([&](Path<Shape>& path, auto sign) {
      path.tape(Shape::step_draws - Shape::own_draws + k, path.draws[k] = sign(z));
    });
  }
  sample.each([&](Path<Shape>& path, auto) {
    Shape::grow(path);
    each_member(path, members, [&](auto& seen, Real* states, u64 offset) {
      Shape::events(seen, states, header + offset, step_numbers + offset);
    });
    path.advance_tape();
  });
}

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
    members.each<Shape>([&](u32 which, u64 offset) {
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < Shape::states; ++i)
        path.states[which][i] = given<Real>(header[offset + Shape::first_states + i]);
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
        normals.template assume_aligned<run * Shape::step_draws>();
        LOCKSTEP_UNROLL
        for (u32 k = 0; k < run; ++k, step_numbers += Shape::step_size)
          take_step(sample, normals, header, step_numbers, tables, members);
      }
      if (left == 0) break;
    }
    poll_stop<Shape>(stop, left);
    normals.template assume_aligned<Shape::step_draws>();
    take_step(sample, normals, header, step_numbers, tables, members);
  }
}

// Runs the closing events. `step_numbers` are those of all `steps`.
template <class Shape>
LOCKSTEP_INLINE void close_sample(Sample<Shape>& sample, const double* header, const double* step_numbers, u32 steps,
                                  Members members) {
  step_numbers += Shape::one_step ? 0 : u64{steps - 1} * Shape::step_size;
  sample.each([&](Path<Shape>& path, auto) {
    each_member(path, members, [&](auto& seen, typename Shape::Real* states, u64 offset) {
      Shape::last_events(seen, states, header + offset, step_numbers + offset);
    });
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
