// Which paths a run takes: their assets, their steps and their draws. A trade has its own, and any other kind of run
// changes what it needs to.
#pragma once

#include "engine/trade/time_grid.hpp"

namespace lockstep {

// How the normals are drawn.
struct DrawSpec {
  Generator generator = Generator::philox;
  u64 seed = 0;
  u64 first_stream = 0;  // of Philox
  u64 samples = 0;       // in each replicate
  u32 replicates = 1;
  u32 sample_paths = 1;                  // the paths in a sample
  std::optional<u32> lane_samples = {};  // that share a stream; by default as rng/path_layout.hpp says
  bool is_single = false;                // see engine/plan/precision.hpp
  bool has_tolerance = false;            // a trade may need fewer samples
};

struct PathSpec {
  std::vector<u32> assets;  // positions in the market
  Series correlation;       // their factor
  Measure measure;
  u32 own_draws;  // the payoffs', in each step

  std::vector<double> times;  // the end of each step
  std::vector<double> edges;  // see StepWriter
  std::vector<JumpTiming> jump_timings;
  // The steps' numbers are made to suit the trade's own draws, even if the paths then take others.
  bool suits_single, suits_sobol;

  bool pairs_draws;  // see Batch

  DrawSpec draws;
  // If there are any, each replicate takes up a path under way: see AssetLayout::start.
  std::vector<double> restarts = {};
};

// For a trade that is simulated. The years that have `elapsed` come off its steps up to the first knot, in proportion.
PathSpec paths_of(const BookedTrade& trade, const MarketData& market, double elapsed = 0);

// The same steps, on other draws from the same seed.
PathSpec with_draws(PathSpec paths, DrawSpec draws);

}  // namespace lockstep
