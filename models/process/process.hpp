// What a model declares for the code that runs along paths, on every backend.
//
// A process is the struct of one step's numbers, as a template over their type. It has
//
//     static constexpr Dimensions dimensions;
//     using Host = ...;                                    // its Diffusion, which need only be declared
//     void advance(path, shock, own, tables) const;        // a template over the lane
//
// `advance` moves an AssetPath over the step, and sets its bridge_variance and bridge_skew. `shock` is the normal that
// is correlated with other assets, and own(k) is the process's normal k >= 1. A local process also gives `advance` as
// its two halves, look_up(path, tables) and advance_looked_up(path, shock, own), so that a GPU can wait for all its
// assets' tables at once. Between them, may_be_rare(path) says whether the second half may branch. A process whose vol
// is random has expected_deviation(path, tables): that of the coming step's log return, by which a currency pair moves
// other shocks. NVRTC compiles these headers, so they include no standard one.
#pragma once

#include "numerics/single.hpp"

namespace lockstep {

struct Dimensions {
  u32 states = 0;          // that a path carries beside its log return
  u32 normals = 1;         // in each step
  u32 market_numbers = 0;  // so many of a step's numbers, from the first, move with the market and have adjoints
  u32 parameters = 0;      // whose adjoints each path adds up for itself, through the slopes of all the numbers
  bool is_local = false;   // the step reads the log return, where others only add to it
  bool has_table = false;  // its last number is a u64: where its part of the tables starts
};

// A GPU loads two doubles at a time. Numbers on the forward-mode lane may need more.
template <class Number>
inline constexpr u32 step_alignment = alignof(Number) > 16 ? alignof(Number) : 16;

template <class Step>
concept Process = requires {
  typename Step::Host;
  Dimensions{Step::dimensions};
}
&&alignof(Step) == 16 && Step::dimensions.normals >= 1 && Step::dimensions.market_numbers >= 1;

template <class Numbers>
inline constexpr u32 size_in_doubles = sizeof(Numbers) / sizeof(double);

// What one path holds for one asset whose model has up to `most_states`.
template <class Real, u32 most_states>
struct AssetPath {
  Real log_return;  // log(price / spot), so that a price that has not moved is exactly the spot
  Real states[most_states > 0 ? most_states : 1];

  // The continuous part of the last step, as log returns: what is watched between its ends is a Brownian bridge.
  Real bridge_start, bridge_end, bridge_variance;
  Real bridge_skew;  // how that variance changes with the log return

  Pair<Real> looked_up;  // what a local process has read from its table for the step in hand

  // The log return, and then the states.
  LOCKSTEP_INLINE Real& operator[](u32 index) { return index == 0 ? log_return : states[index - 1]; }
};

// What the market does to a price at the end of a step, whatever the model.
template <class Number>
struct alignas(16) BasicAdjustments {
  Number quanto;    // the drift, for each unit of the step's deviation
  Number dividend;  // as a share of the spot
};

using Adjustments = BasicAdjustments<double>;

// Where one step of one asset finds its numbers.
struct StepData {
  const double* numbers;
  const double* tables;
  const double* slopes = nullptr;  // of the numbers by the parameters; only for adjoints
};

namespace detail {

template <class Step, class Number>
struct Rebound;

template <template <class> class Step, class Old, class Number>
struct Rebound<Step<Old>, Number> {
  using Type = Step<Number>;
};

}  // namespace detail

// The same step with another type of number.
template <class Step, class Number>
using WithNumber = typename detail::Rebound<Step, Number>::Type;

// The step as a lane of this precision reads it.
template <class Step, class Real>
LOCKSTEP_INLINE const WithNumber<Step, Given<Real>>& step_at(const double* numbers) {
  return *reinterpret_cast<const WithNumber<Step, Given<Real>>*>(numbers);
}

// Likewise. A GPU takes a copy of a short step, two doubles to a load, where it would read them one by one.
template <class Step, class Real>
LOCKSTEP_INLINE decltype(auto) fetch_step(const double* numbers) {
#if defined(__CUDA_ARCH__)
  if constexpr (!is_single<Real> && size_in_doubles<Step> <= 8) {
    Step copy;
    LOCKSTEP_UNROLL
    for (u32 i = 0; i < size_in_doubles<Step>; i += 2) {
      const auto* const place = reinterpret_cast<const double2*>(numbers + i);
      const double2 pair = __isShared(place) != 0 ? *place : __ldg(place);
      memcpy(reinterpret_cast<char*>(&copy) + i * sizeof(double), &pair, sizeof pair);
    }
    return copy;
  } else
#endif
  {
    return step_at<Step, Real>(numbers);
  }
}

}  // namespace lockstep
