// What a backend needs to value a netting set's trades along their joint paths, and what comes of that.
#pragma once

#include "engine/plan/batch.hpp"
#include "engine/plan/panel_layout.hpp"
#include "engine/plan/quantile_counts.hpp"

namespace lockstep {

// Calls that run in order, and share their states. They set those before they read them.
struct PanelProgram {
  std::vector<PanelCall> calls;
  std::vector<const Code*> codes;
  std::vector<double> numbers;
  std::vector<u32> rows;
  u32 states = 0;

  const Code& code_of(const PanelCall& call) const { return *codes[call.code]; }
  double cost() const;  // of a path, roughly, in Black-Scholes steps
};

// On each panel the trades run, and their accounts are added up. Then the statistics run, if there are any. For their
// shares the trades then run again, and the sum of each one's outputs times their weights is binned.
class PanelTask {
 public:
  struct Netting {
    const PanelProgram* statistics;
    u32 accounts, counted;
    std::optional<u32> first_share;  // among the sums
  };

  // The batch's events output the first `recorded` rows. With no batch, one tile stands for all.
  PanelTask(const Batch* paths, u32 recorded, std::span<const PanelProgram> programs, u32 words,
            std::optional<Netting> given = {});

  u32 panels() const { return batch != nullptr ? batch->sample_paths : 1; }  // of a tile
  Chunking chunking() const { return batch != nullptr ? batch->chunking : Chunking{tile_lanes, 1, 1}; }
  u64 tiles() const { return std::min(chunking().tiles(chunking().samples), most_tiles); }

  PanelTask of_first(std::size_t count) const;  // of its trades

  const Batch* batch;
  std::span<const PanelProgram> trades;
  u32 sum_count;
  std::optional<Netting> netting;
  PanelLayout layout;
  std::vector<u32> part_starts;  // among the trades, and then their end
  u64 most_tiles = ~u64{0};
  u32 most_states = 0;
  double tile_cost = 0;
};

struct TileRange {
  u64 first, count;
};

struct PanelWork {
  const PanelTask& task;
  TileRange tiles;

  double cost() const { return task.tile_cost * static_cast<double>(tiles.count); }
};

struct PanelSums {
  explicit PanelSums(const PanelTask& task) : words(task.sum_count), counts(task.layout.counted) {}

  void add(const PanelSums& other);
  bool operator==(const PanelSums&) const = default;

  std::vector<i64> words;
  std::vector<QuantileCounts> counts;
};

}  // namespace lockstep
