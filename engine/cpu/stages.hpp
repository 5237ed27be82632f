// The compiled stages of the CPU backend, one table of them for each instruction set.
//
// A stage runs over rows: arrays with one double for each lane, a multiple of 32 long. The files that hold stages use
// no standard header, so that they share no inline function with code built for another instruction set.
#pragma once

#include "engine/plan/tally.hpp"
#include "engine/program/operation.hpp"
#include "models/asset.hpp"
#include "rng/bridge.hpp"
#include "rng/mrg32k3a.hpp"
#include "rng/sobol.hpp"
#include "rng/twister.hpp"

namespace lockstep {

// A row, or one value repeated over a vector.
struct Operand {
  const double* values;
  u32 index_mask;  // all ones for a row, and 0 for one value
};

// The rows of one asset, in this order.
enum AssetRow : u32 {
  log_return_row,
  variance_row,
  bridge_start_row,
  bridge_end_row,
  bridge_variance_row,
  bridge_skew_row,
  growth_row,
  asset_rows,
};

// What a program runs in.
struct Frame {
  u32 lanes;
  const AssetShape* shapes;
  const AssetStart* starts;
  double* assets;       // asset_rows for each
  bool* grown;          // whether an asset's growth row is up to date
  const double* draws;  // the payoff's own
  double* temporaries;  // a row for each instruction
  Operand* results;     // of each instruction
};

struct Invocation {
  const Instruction* instructions;
  u32 count;
  const double* constants;
  const double* columns;
  double* states;
};

inline constexpr u32 mrg_rows = 6;

template <class Family>
struct TwisterStages {
  void (*jump)(Twister<SoloTeam, Family>& twister, const u64* polynomial);
  void (*draw)(Twister<SoloTeam, Family>& twister, double* normals, u32 rows);  // of a whole tile
};

// Consecutive points of one replicate, which differ only in the low byte of their index.
struct SobolRun {
  const SobolDirections* directions;
  const SobolScramble* scrambles;  // of the replicate
  const BridgeSplit* splits;
  u64 seed;
  u32 replicate, first_index;
  u32 step_draws;
};

struct Stages {
  void (*jump_mrg)(double* state, const MrgJump& jump, u32 lanes);
  void (*draw_mrg)(double* state, double* normals, u32 rows, u32 lanes);  // an even number of rows

  void (*draw_philox)(u64 seed, u64 first_stream, u64 first_block, double* normals, u32 rows, u32 lanes);  // likewise
  TwisterStages<Mt19937> mt19937;
  TwisterStages<Mt2203> mt2203;
  // One draw of one step. `stack` is the bridge's, for that draw.
  void (*draw_sobol)(const SobolRun& run, BridgeStep step, u32 draw, double* stack, double* normals, u32 lanes);
  // Each row of `lanes`, and then its negatives.
  void (*mirror)(const double* normals, double* mirrored, u32 rows, u32 lanes);

  void (*correlate)(const double* factor, u32 asset, const double* const* independent, double* shocks, u32 lanes);
  void (*advance)(AssetShape shape, const double* step, const double* tables, double* asset, const double* shocks,
                  const double* own, bool keep_bridge, u32 lanes);
  void (*interpret)(const Frame& frame, const Invocation& invocation);

  // Adds the first `valid` values to `sums`: a row each of deviations, squares and counts of paths that paid.
  // With twins, the second paths of the pairs follow the `lanes` first ones.
  void (*accumulate)(Operand values, bool twins, double anchor, u32 valid, double* sums, u32 lanes);
  // Adds the rows, chunk by chunk, to the tally, and clears them.
  void (*tally)(double* sums, u64 first_chunk, Tally& tally, u32 lanes);
};

const Stages& scalar_stages();
const Stages& avx2_stages();
const Stages& avx512_stages();

}  // namespace lockstep
