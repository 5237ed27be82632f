// The sizes of one asset's parts of a step, and where those lie among the other assets'. Every backend reads this.
#pragma once

#include "models/jumps/step.hpp"
#include "models/links.hpp"
#include "models/process/adjoint.hpp"

namespace lockstep {

struct AssetSpot {
  double spot, log_spot;
};

// What a process declares, as values.
struct ProcessShape {
  u32 index = 0;  // in the list of models
  Dimensions dimensions = {};
  u32 numbers = 0, slope_numbers = 0;  // of one step

  template <class List, u32 index>
  static LOCKSTEP_INLINE constexpr ProcessShape of() {
    using Step = typename List::template At<index>;
    constexpr Dimensions declared = Step::dimensions;
    return {index, declared, size_in_doubles<Step>, Adjoint<Step>::slope_numbers};
  }
};

// The adjoints that a path holds for an asset, by position. Checkpoints store their sums, with room for one state and
// four parameters whatever the model.
struct AssetAdjoints {
  Dimensions dimensions;

  LOCKSTEP_INLINE constexpr u32 log_return() const { return 0; }
  LOCKSTEP_INLINE constexpr u32 state(u32 index) const { return 1 + index; }
  LOCKSTEP_INLINE constexpr u32 bridge_start() const { return state(dimensions.states > 1 ? dimensions.states : 1); }
  LOCKSTEP_INLINE constexpr u32 bridge_end() const { return bridge_start() + 1; }
  LOCKSTEP_INLINE constexpr u32 bridge_variance() const { return bridge_end() + 1; }
  LOCKSTEP_INLINE constexpr u32 bridge_skew() const { return bridge_variance() + 1; }

  // The rest add up along the path.
  LOCKSTEP_INLINE constexpr u32 spot() const { return bridge_skew() + 1; }
  LOCKSTEP_INLINE constexpr u32 log_spot() const { return spot() + 1; }
  LOCKSTEP_INLINE constexpr u32 parameter(u32 index) const { return log_spot() + 1 + index; }
  LOCKSTEP_INLINE constexpr u32 jump_mean() const {
    return parameter(dimensions.parameters > 4 ? dimensions.parameters : 4);
  }
  LOCKSTEP_INLINE constexpr u32 jump_vol() const { return jump_mean() + 1; }
  LOCKSTEP_INLINE constexpr u32 size() const { return jump_vol() + 1; }
};

// What decides the code of an asset's step. A kernel has it as a constant.
struct AssetShape {
  ProcessShape process;
  bool jumps = false;
  bool dividends = false;
  bool quanto = false;    // with a vol that is random; otherwise the drift holds it
  bool moderate = false;  // the log return cannot leave the range of exp_moderate
  Links links = {};

  // Shapes with the same key are the same.
  LOCKSTEP_INLINE constexpr u32 key() const {
    return links.key() << 8 | process.index << 4 | u32{jumps} << 3 | u32{dividends} << 2 | u32{quanto} << 1 |
           u32{moderate};
  }

  // The log return and the process's states.
  LOCKSTEP_INLINE constexpr u32 states() const { return 1 + process.dimensions.states; }

  // The process's, of which the first is correlated with other assets, and then the jumps'.
  LOCKSTEP_INLINE constexpr u32 normals() const { return process.dimensions.normals + (jumps ? JumpStep::normals : 0); }

  // A step's numbers are the process's, then a JumpStep and Adjustments if it has them, and its links'.
  LOCKSTEP_INLINE constexpr u32 jumps_offset() const { return process.numbers; }
  LOCKSTEP_INLINE constexpr u32 adjustments_offset() const {
    return jumps_offset() + (jumps ? size_in_doubles<JumpStep> : 0);
  }
  LOCKSTEP_INLINE constexpr u32 links_offset() const {
    return adjustments_offset() + (dividends || quanto ? size_in_doubles<Adjustments> : 0);
  }
  LOCKSTEP_INLINE constexpr u32 numbers() const { return links_offset() + (links.numbers() + 1) / 2 * 2; }

  // Whether one of them is a position in the tables, and not a double.
  LOCKSTEP_INLINE constexpr bool is_position(u32 number) const {
    return (process.dimensions.has_table && number + 1 == jumps_offset()) ||
           (jumps && number + 1 == adjustments_offset());
  }

  // The adjoints that are summed across paths at each step: the market numbers', the quanto drift's, the dividend's,
  // and its links'.
  LOCKSTEP_INLINE constexpr u32 quanto_sum() const { return process.dimensions.market_numbers; }
  LOCKSTEP_INLINE constexpr u32 dividend_sum() const { return quanto_sum() + u32{quanto}; }
  LOCKSTEP_INLINE constexpr u32 links_sum() const { return dividend_sum() + u32{dividends}; }
  LOCKSTEP_INLINE constexpr u32 sums() const { return links_sum() + links.numbers(); }

  LOCKSTEP_INLINE constexpr AssetAdjoints adjoints() const { return {process.dimensions}; }
};

// Where an asset's part of each array starts. After the last asset, these are the totals.
struct AssetOffsets {
  u32 asset = 0;
  u32 normal = 0;   // among a step's normals
  u32 state = 0;    // among a path's states: at its start, in a restart and on the tape
  u32 number = 0;   // among a step's numbers
  u32 slope = 0;    // among a step's slopes
  u32 sum = 0;      // among a step's summed adjoints
  u32 adjoint = 0;  // among a path's adjoints
};

struct AssetLayout {
  AssetShape shape;
  AssetOffsets first;

  // Of the asset so many further on, if those between have this shape too.
  LOCKSTEP_INLINE constexpr AssetLayout after(u32 count) const {
    return {shape,
            {.asset = first.asset + count,
             .normal = first.normal + count * shape.normals(),
             .state = first.state + count * shape.states(),
             .number = first.number + count * shape.numbers(),
             .slope = first.slope + count * shape.process.slope_numbers,
             .sum = first.sum + count * shape.sums(),
             .adjoint = first.adjoint + count * shape.adjoints().size()}};
  }

  // One of its states where a path starts. `today` has all assets' states. A restart takes up a path under way: it has
  // the steps taken so far, the assets' states, and then the payoff's.
  LOCKSTEP_INLINE double start(u32 state, const double* today, const double* restart) const {
    if (restart != nullptr) return restart[1 + first.state + state];
    return state == 0 ? -0.0 : today[first.state + state];  // adding to -0 compiles away
  }
};

LOCKSTEP_INLINE constexpr u64 restart_size(u32 states) { return 1 + u64{states}; }

}  // namespace lockstep
