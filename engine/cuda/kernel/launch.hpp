// The argument of a pricing kernel.
#pragma once

#include "engine/plan/sweep_layout.hpp"
#include "rng/bridge.hpp"
#include "rng/mrg32k3a.hpp"
#include "rng/sobol.hpp"
#include "rng/twister.hpp"

namespace lockstep {

// A launch covers at most jump_table_size^2 lanes, which each reach their stream in two jumps.
inline constexpr u32 jump_table_size = 2048;

// Up to this many trades are settled by the thread that walked the path. More make a ladder: the paths' states go to
// memory, and a second kernel gives each trade threads of its own.
inline constexpr u32 most_fused_trades = 16;

// The counters of a launch that walks in segments.
struct SegmentCounts {
  u32 entering[most_segments + 1];  // the samples that walk each segment; the first is not set
  u32 ended[most_segments];         // of a sweep: those that have been listed as ending with it
  u32 live[most_segments];          // likewise, their paths that are to be walked back
};

// See Twister::jump.
struct JumpPolynomial {
  u64 bits[twister_degree<Mt19937> / 64 + 1];
};

// What a sweep keeps of a path between its two kernels: the last states and the tape.
LOCKSTEP_INLINE constexpr u64 kept_doubles(const SweepLayout& layout, u32 steps) {
  return layout.states + layout.tape_bytes(steps) / sizeof(double);
}

struct Launch {
  // See Batch.
  const double* header;
  const double* step_numbers;
  const double* tables;  // the steps' positions count from here, for all assets
  const double* trade_numbers;
  const double* restarts;
  const double* slopes;
  const u32* segment_ends;
  Chunking chunking;
  u64 seed;
  u64 first_philox_stream;
  PhiloxKeys philox_keys;
  u32 steps;
  u32 segments;
  u32 trades;

  Tally* tallies;  // tally_copies for each trade: its replicates, or copies that spread the atomic additions
  u32 tally_copies;
  u32 shared_counters;
  i64* counters;
  double seed_adjoint;  // of a sweep

  // The launch's chunks are runs of run_chunks that start run_stride apart. Those from end_chunk on are skipped.
  u32 chunks;
  u32 run_chunks;
  u64 run_stride;
  u64 first_chunk;
  u64 end_chunk;

  Mrg32k3a<> first_stream;
  const MrgJump* jumps;             // over i streams, then over i * jump_table_size streams
  TwisterState<Mt19937>* twisters;  // one for each run
  const u32* words;                 // from mt2203, for each tile of the launch in turn

  const SobolDirections* directions;
  const SobolScramble* scrambles;
  const BridgeSplit* bridge_splits;

  double* states;   // of a ladder: by side of the pair, then state, then sample within the lane, then lane; or a trace
                    // or a tape
  u32* live_paths;  // of a sweep: those that are to be walked back

  // See segments.cuh.
  SegmentCounts* counts;
  u64* parked;       // what each sample holds between segments: by word, then lane
  u32 parked_words;  // of a lane, with its places on the lists
  u32* lists;  // of lanes: those that walk even segments, then odd segments, and then, in a sweep, all by their last
               // segment

  // The arrays, tallies and counters above are those of a convoy's first member, and each other's follow in turn.
  u32 members;
  u32 member_doubles, member_counters;
  u32 varied_asset, varied_numbers;  // if each member moves one for itself: which, and where its step's numbers start

  // Where events' outputs go, if they have any: see engine/plan/panel_layout.hpp.
  double* panels;
  u64 panel_size;
  u64 first_panel_tile;

  const u32* stop;  // see stop.hpp

  LOCKSTEP_INLINE u64 chunk(u32 index) const {
    return first_chunk + index / run_chunks * run_stride + index % run_chunks;
  }

  LOCKSTEP_INLINE u32 lanes() const { return chunks * chunk_lanes; }

  // As if that member were launched by itself.
  LOCKSTEP_INLINE Launch of_member(u32 member) const {
    Launch own = *this;
    own.members = 1;
    own.header += u64{member} * member_doubles;
    own.step_numbers += u64{member} * member_doubles;
    own.trade_numbers += u64{member} * member_doubles;
    own.tallies += member * trades * tally_copies;
    own.counters += u64{member} * member_counters;
    return own;
  }

  // How many of the chunk's samples, in order of lane, are wanted.
  LOCKSTEP_INLINE u32 samples_in(u64 chunk) const {
    return chunking.wanted(chunk, chunk_lanes * chunking.lane_samples);
  }
};

}  // namespace lockstep
