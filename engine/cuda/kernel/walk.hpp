// One sample, start to finish, in one thread. `Shape` is the struct that engine/cuda/source.cpp writes for a batch.
#pragma once

#include "engine/plan/tally.hpp"
#include "engine/program/operation.hpp"
#include "models/asset.hpp"
#include "rng/box_muller.hpp"

namespace lockstep {

// Hands out a source's pairs one normal at a time. Where the parity is known, the flag compiles away.
template <class Source>
struct Normals {
  Source source;
  double spare = 0;
  bool has_spare = false;

  LOCKSTEP_INLINE double next() {
    has_spare = !has_spare;
    if (!has_spare) return spare;
    const Pair<double> pair = source.pair();
    spare = pair.second;
    return pair.first;
  }
};

template <class Shape>
struct Path {
  AssetPath<double> assets[Shape::assets];
  double draws[Shape::own_draws + 1];
  double states[Shape::states];
};

// A path and, if it is antithetic, the one that takes the negatives of its normals.
template <class Shape>
struct Sample {
  Path<Shape> paths[Shape::twins];

  template <class Body>
  LOCKSTEP_INLINE void each(const Body& body) {
    body(paths[0], [](double z) { return z; });
    if constexpr (Shape::twins == 2) body(paths[1], [](double z) { return -z; });
  }
};

// states(twin) gives a path's states.
template <class Shape, class States>
LOCKSTEP_INLINE double settle_sample(const States& states, const double* terms) {
  const double first = Shape::settle(states(0), terms);
  return Shape::twins == 1 ? first : pair_mean(first, Shape::settle(states(Shape::twins - 1), terms));
}

template <class Shape, class Source>
LOCKSTEP_INLINE void take_step(Sample<Shape>& sample, Normals<Source>& normals, const double* header, const double* row,
                               const double* tables) {
  double independent[Shape::assets];
  const double* step = row;
  LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
  for (u32 asset = 0; asset < Shape::assets; ++asset) {
    const AssetShape shape = Shape::asset(asset);
    double own[Shape::most_factors];
    LOCKSTEP_UNROLL
    for (u32 k = 0; k < Shape::most_factors; ++k) own[k] = k < shape.factors() ? normals.next() : 0;
    independent[asset] = own[0];
    const auto shock = correlate<double>(header + Shape::correlation, asset, [&](u32 i) { return independent[i]; });
    sample.each([&](Path<Shape>& path, auto sign) {
      advance(shape, step, tables, path.assets[asset], sign(shock), [&](u32 k) { return sign(own[k]); });
    });
    step += shape.step_size();
  }
  LOCKSTEP_UNROLL
  for (u32 k = 0; k != Shape::own_draws; ++k) {
    const double z = normals.next();
    sample.each([&](Path<Shape>& path, auto sign) { path.draws[k] = sign(z); });
  }
  sample.each([&](Path<Shape>& path, auto) { Shape::events(path, header, row); });
}

template <class Shape, class Source>
LOCKSTEP_INLINE void walk(Sample<Shape>& sample, Normals<Source>& normals, const double* header, const double* row,
                          const double* tables, u32 steps) {
  sample.each([&](Path<Shape>& path, auto) {
    LOCKSTEP_UNROLL_BY(Shape::unrolled_assets)
    for (u32 asset = 0; asset < Shape::assets; ++asset) {
      path.assets[asset].log_return = 0;
      path.assets[asset].variance = reinterpret_cast<const AssetStart*>(header)[asset].variance;
    }
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < Shape::states; ++i) path.states[i] = header[Shape::first_states + i];
  });

  // An unrolled run uses whole pairs, and where it can a multiple of three draws, so that no generator state moves.
  constexpr u32 run = Shape::unrolled_steps;
  LOCKSTEP_UNROLL_BY(1)
  for (u32 left = Shape::one_step ? 1 : steps; left != 0; --left, row += Shape::row_size) {
    if (run > 1 && !normals.has_spare) {
      LOCKSTEP_UNROLL_BY(1)
      for (; left >= run; left -= run) {
        normals.has_spare = false;
        LOCKSTEP_UNROLL
        for (u32 k = 0; k < run; ++k, row += Shape::row_size) take_step(sample, normals, header, row, tables);
      }
      if (left == 0) break;
    }
    if (Shape::step_draws % 2 == 0) normals.has_spare = false;
    take_step(sample, normals, header, row, tables);
  }
  sample.each([&](Path<Shape>& path, auto) { Shape::last_events(path, header, row - Shape::row_size); });
}

}  // namespace lockstep
