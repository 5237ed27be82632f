// The compiled stages of the CPU backend, one table of them for each instruction set.
//
// A stage runs over rows: arrays with one double for each lane, a whole number of vectors long. The files that hold
// stages use no standard header, so that they share no inline function with code built for another instruction set.
#pragma once

#include "engine/plan/sweep_layout.hpp"
#include "engine/program/operation.hpp"

#include "rng/bridge.hpp"
#include "rng/mrg32k3a.hpp"
#include "rng/sobol.hpp"
#include "rng/twister.hpp"

namespace lockstep {

// A row, or one value repeated over a vector.
struct Operand {
  const double* values;
  u32 index_mask;  // all ones for a row, and 0 for one value

  LOCKSTEP_INLINE double operator[](u32 lane) const { return values[lane & index_mask]; }

  template <class Real>
  LOCKSTEP_INLINE Real at(u32 lane) const {
    return load<Real>(values + (lane & index_mask));
  }
};

// The rows of one asset, in this order. Those of its process's states follow the log return's.
enum AssetRow : u32 {
  bridge_start_row,
  bridge_end_row,
  bridge_variance_row,
  bridge_skew_row,
  growth_row,
  log_return_row,
};

LOCKSTEP_INLINE constexpr u64 first_row(const AssetOffsets& asset) {
  return asset.asset * log_return_row + asset.state;
}

// What a program runs in.
struct Frame {
  u32 lanes;
  const AssetLayout* layouts = nullptr;
  const AssetSpot* spots = nullptr;
  double* const* assets = nullptr;  // the rows of each
  bool* grown = nullptr;            // whether an asset's growth row is up to date
  const double* draws = nullptr;    // the payoff's own
  const u32* draw_rows = nullptr;   // among those, of each draw that the code names; by default its own number
};

template <class Item>
struct Items {
  const Item* first;
  u32 size;

  LOCKSTEP_INLINE const Item* begin() const { return first; }
  LOCKSTEP_INLINE const Item* end() const { return first + size; }
};

// One instruction over all lanes or, in machine code, several in a row.
struct Pass {
  u32 instruction;
  void (*machine_code)(const Operand* results, double* scratch, u64 row_bytes) = nullptr;
};

// The row that a result goes to.
struct Placement {
  u32 instruction;
  bool is_state;
  u32 row;  // among the states, or else in the scratch
};

// One run of a code, as a Routine has laid it out.
struct Invocation {
  const Instruction* instructions;
  Items<u32> preamble;  // the inputs, and all that is the same in every lane; each has a vector of the scratch
  Items<Placement> placements;
  Items<Pass> passes;
  u64 first_row;  // in the scratch

  const double* constants;
  const double* columns;
  double* states;
  double* scratch;
  Operand* results;  // of each instruction that has a place
};

inline constexpr u32 mrg_rows = 6;

template <class Family>
using TwisterJump = void (*)(Twister<SoloTeam, Family>& twister, const u64* polynomial);
template <class Family>
using TwisterDraw = void (*)(Twister<SoloTeam, Family>& twister, double* normals, u32 rows);  // of a whole tile

// The lanes that a row still has, by their distance from its first; or, with no list, the first so many.
struct KeptLanes {
  const u32* list;
  u32 count;
};

// Consecutive points of one replicate, which differ only in the low byte of their index.
struct SobolRun {
  const SobolDirections* directions;
  const SobolScramble* scrambles;  // of the replicate
  u64 seed;
  u32 replicate, first_index;
  u32 step_draws;
  KeptLanes lanes;
};

// The paths that are walked back together, by their columns on the tape.
struct Picked {
  const u32* columns;
  u32 count;
  bool is_run;  // of consecutive columns, from the start of a chunk
};

// Where their adjoints are summed; see SweepLayout.
struct Bins {
  i64* row;
  Picked paths;
  u32 shared;      // the bin of all paths, or sweep_bins if each has that of its lane
  double* losses;  // for each path: not 0 if one of its adjoints was out of range
};

// What a path adds to a table's cell. The cells' sums are far larger than the cache, so each addition waits for the
// path's next one, and its line is fetched meanwhile.
struct CellAddition {
  i64* pair;
  i64 amounts[2];

  LOCKSTEP_INLINE void make() const {
    for (u32 i = 0; i < 2; ++i) add_wrapping(pair[i], amounts[i]);
  }
};

// A row for each rate's interest over the step, and one for each driver's deviation. See models/links.hpp.
struct LinkedRows {
  const double* interests;
  const double* deviations;
};

// The independent normals of a step, as one asset takes them.
struct AssetNormals {
  const double* const* of_assets;  // each one's rows
  const double* factor = nullptr;  // of their correlation
  u32 asset = 0;
  double* room = nullptr;  // a row for its shocks, which the first asset does not need
};

// One asset's step forward.
struct ForwardStep {
  const AssetShape& shape;
  StepData step;
  double* rows;  // the asset's
  AssetNormals normals;
  bool keeps_bridge;
  u32 lanes;
  LinkedRows others = {};
  double* interest = nullptr;  // where a rate leaves its own
};

// One asset's step back.
struct ReverseStep {
  const AssetShape& shape;
  StepData step;
  const double* before;  // the rows of its log return and states, as far as TakenStep needs them
  const double* after;   // the asset's rows
  const double* shocks;
  const double* own;
  bool has_bridge;
  double* adjoints;       // a row for each of its AssetAdjoints
  double* rate_adjoints;  // likewise of the first rate, which the others' follow
  double* shock_adjoints;
  Bins sums;              // the first of the asset's
  i64* cells;             // the first of the tables'
  CellAddition* waiting;  // for each path
};

// Adds to each sum the values from its own position on, `stride` apart, times their weights.
struct Convolution {
  static constexpr u32 block = 64;  // the lanes are a multiple of this

  const double* values;
  const double* weights;
  double* sums;
  u32 lanes, taps, stride;
};

struct SweepStages {
  void (*narrow)(const double* from, float* to, u64 count);
  void (*pick_floats)(const float* row, Picked paths, double* to);
  void (*pick_doubles)(const double* row, Picked paths, double* to);
  void (*reverse)(const ReverseStep& task);
  void (*add_product)(const double* a, const double* b, double* sums, u32 lanes);
  void (*add_rounded)(const double* values, const Bins& bins);
  void (*add_fixed)(const double* values, const Bins& bins);
};

// Those that have a precision. Rows hold doubles in either.
struct WalkStages {
  u32 width;           // of a vector
  u32 register_bytes;  // of x86's, if a program may be turned into machine code for them; otherwise 0

  // An even number of rows. Past their first `live` lanes, they may keep what they had.
  void (*draw_mrg)(double* state, double* normals, u32 rows, u32 lanes, u32 live);
  void (*draw_philox)(u64 seed, u64 first_stream, u64 first_row, double* normals, u32 rows,
                      KeptLanes lanes);  // whole blocks
  TwisterDraw<Mt19937> draw_mt19937;
  TwisterDraw<Mt2203> draw_mt2203;
  // One split of one draw's bridge. `slots` are that bridge's.
  void (*split_sobol)(const SobolRun& run, const BridgeSplit& split, u32 draw, double* slots);

  void (*fill)(double* row, double given, u32 lanes);
  const double* (*correlate)(const AssetNormals& normals, u32 lanes);  // gives the row of shocks
  void (*expect_deviations)(const AssetShape& shape, const StepData& step, const double* rows, double* deviations,
                            u32 lanes);
  void (*advance)(const ForwardStep& task);
  void (*clear_outside)(const double* row, const double* range, double* flags, u32 lanes);  // a low and a high end
  void (*interpret)(const Frame& frame, const Invocation& invocation);
};

struct Stages {
  WalkStages doubles, singles;
  WalkStages narrow;  // doubles in one vector where that is faster, for a single path

  LOCKSTEP_INLINE const WalkStages& walk(bool is_single) const { return is_single ? singles : doubles; }

  void (*jump_mrg)(double* state, const MrgJump& jump, u32 lanes);
  TwisterJump<Mt19937> jump_mt19937;
  TwisterJump<Mt2203> jump_mt2203;
  // Each row of `lanes`, and then its negatives.
  void (*mirror)(const double* normals, double* mirrored, u32 rows, u32 lanes);

  // Adds the first `valid` values to `sums`, a row of deviations and one of squares, which the first round starts anew.
  // With antithetic pairs, the second paths follow the `lanes` first ones. Returns how many values are not 0.
  u32 (*accumulate)(Operand values, bool sample_paths, double anchor, u32 valid, bool is_first, double* sums,
                    u32 lanes);
  // Adds the row of deviations to a trade's bins.
  void (*bin)(const double* sums, i64* bins, u32 lanes);
  // Adds the rows, chunk by chunk, to the tally.
  void (*tally)(const double* sums, u64 first_chunk, Tally& tally, u32 lanes);

  // Adds a tile to a regression's sums; see engine/plan/regression.hpp.
  void (*regress)(const Operand* rows, u32 basis_size, i64* sums);
  // These two are for a tile too. The first adds products to a row, and the second gives the sum of each chunk.
  void (*add_products)(Operand values, Operand factors, double* row);
  void (*sum_chunks)(Operand values, double* sums);
  void (*convolve)(const Convolution& convolution);
  // For 8 or 16 lanes. Each tap has two weights: that of the first lane, and that of the one after the last.
  void (*convolve_mixed)(const Convolution& convolution);

  SweepStages sweep;
};

const Stages& scalar_stages();
const Stages& avx2_stages();
const Stages& avx512_stages();
const Stages& neon_stages();

}  // namespace lockstep
