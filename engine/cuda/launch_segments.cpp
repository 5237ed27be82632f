// Launches paths that are walked a segment at a time: see engine/cuda/kernel/segments.cuh.
#include <algorithm>
#include <utility>

#include "engine/cuda/launcher.hpp"
#include "engine/cuda/source_shape.hpp"

namespace lockstep {
namespace {

// The driver sends an array of up to 64 KiB without waiting for the stream.
constexpr std::size_t most_rows = (std::size_t{1} << 16) / sizeof(Launch);

constexpr u64 list_words = 2;       // three lists of half a word
constexpr u64 generator_words = 7;  // MRG32k3a's state, and a spare normal

struct Piece {
  const Module* kernels;
  const Batch* batch;
  Launch launch;
};

}  // namespace

u64 parked_words(const Batch& batch, u32 members) {
  const u64 path = batch.layout.total.state + (members - 1) * batch.layout.most(&AssetShape::states) +
                   members * changing_states(batch).size();
  return list_words + batch.sample_paths * path + std::max(generator_words, u64{batch.bridge.slots} * batch.step_draws);
}

// It gives the rows their memory, and leaves a copy of them in the queue's.
void Launcher::walk_segments(const Module& kernels, std::span<Launch> rows, Queue& queue) {
  const Stream& stream = queue.stream;
  std::vector<u64> starts = {0};
  u32 lanes = 0;
  u32 segments = 0;
  for (const Launch& row : rows) {
    starts.push_back(starts.back() + u64{row.lanes()} * row.parked_words);
    lanes = std::max(lanes, row.lanes());
    segments = std::max(segments, row.segments);
  }
  // Growing waits for the stream, so it is done in few steps.
  u64* const words = queue.parked.reserve(
      std::max(starts.back(), std::min(std::bit_ceil(starts.back()), tuning_.scratch_bytes / sizeof(u64))), stream);
  SegmentCounts* const counts = queue.counts.reserve(most_rows, stream);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].counts = counts + i;
    rows[i].lists = reinterpret_cast<u32*>(words + starts[i]);
    rows[i].parked = words + starts[i] + list_words * rows[i].lanes();
  }
  stream.clear(counts, rows.size());
  stream.upload<Launch>(queue.rows.reserve(most_rows, stream), rows);
  const Grid grid(static_cast<u32>(divide_up(lanes, tuning_.block_size)), static_cast<u32>(rows.size()));
  CUfunction walk = kernels.kernel("walk");
  for (u32 segment = 0; segment < segments; ++segment)
    stream.launch(walk, grid, tuning_.block_size, queue.rows.data(), segment);
}

// Pieces with the same kernel are the rows of one grid, as far as the scratch memory goes.
void Launcher::launch_segments(std::span<const KernelWork> items, std::span<const Launch> launches, double share,
                               Progress& progress) {
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!shares_segments(*items[i].work.batch) || launches[i].members == 0) continue;
    const Work& work = items[i].work;
    const u64 tiles = piece_tiles(work, launches[i], share);
    for (u64 done = 0; done < work.tiles; done += tiles) {
      pieces.push_back({items[i].kernels, work.batch,
                        aimed(launches[i], *work.batch, work.first_tile + done, std::min(tiles, work.tiles - done))});
    }
  }
  std::ranges::stable_sort(pieces, std::greater(), [](const Piece& piece) {
    return std::tuple(piece.kernels, piece.launch.segments, piece.launch.steps);
  });

  for (auto next = pieces.begin(); next != pieces.end();) {
    const Module& kernels = *next->kernels;
    std::vector<Launch> rows;
    const double most_cost = std::min(tuning_.rates.launch_cost() * next->launch.segments, share);
    double cost = 0;
    double walks_cost = 0;
    u32 lanes = 0;
    for (u64 bytes = 0; next != pieces.end() && next->kernels == &kernels && rows.size() < most_rows; ++next) {
      const auto& [own_kernels, batch, launch] = *next;
      bytes += sizeof(u64) * launch.lanes() * launch.parked_words;
      if (!rows.empty() && (bytes > tuning_.scratch_bytes || walks_cost >= 0.99 * most_cost)) break;
      walks_cost += batch->lane_cost() * launch.lanes();
      cost += batch->lane_cost() * launch.lanes() * launch.members;
      lanes = std::max(lanes, launch.lanes());
      rows.push_back(launch);
    }
    progress.poll();
    Queue& queue = free_queue(progress);
    reserve_time(queue, cost, progress);
    walk_segments(kernels, rows, queue);
    const Grid grid(static_cast<u32>(divide_up(lanes, tuning_.block_size)), static_cast<u32>(rows.size()));
    queue.stream.launch(kernels.kernel("price"), grid, tuning_.block_size, queue.rows.data());
  }
}

}  // namespace lockstep
