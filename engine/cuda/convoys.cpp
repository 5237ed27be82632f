// Batches with the same key go together.
#include "engine/cuda/convoys.hpp"

#include <unordered_map>

#include "engine/cuda/source_shape.hpp"

namespace lockstep {
namespace {

// A kernel for convoys needs more registers, so it must bring the cost of the walks down to this share.
constexpr double worthwhile_share = 2.0 / 3;

// Of an asset's whole step, the share that is not the drawing of its normals.
constexpr double moving_share = 0.5;

// The times decide Sobol's bridge.
std::string draws_key(const Work& work) {
  const Batch& batch = *work.batch;
  Key key;
  key.add(work.first_tile, work.tiles, batch.seed, batch.first_stream, batch.chunking, batch.steps(),
          batch.header.size(), batch.trades.size(), batch.shared_counters);
  for (u32 i = batch.correlation_offset(); i < batch.states_offset(); ++i) key.add(batch.header[i]);
  key.add_all(batch.segment_ends);
  if (batch.generator == Generator::sobol) key.add_all(batch.times);
  return key.bytes();
}

std::string walk_key(const Work& work, std::optional<u32> varied) {
  Key key;
  key.add(varied.value_or(~0U));
  for (u32 asset = 0; asset < work.batch->asset_count(); ++asset) {
    if (asset != varied) key.add(work.batch->asset_digests[asset]);
  }
  return key.bytes() + draws_key(work);
}

// For each batch, the asset apart from which it is like most others.
std::vector<std::optional<u32>> varied_assets(std::span<const Work* const> work) {
  const u32 assets = work.front()->batch->asset_count();
  std::unordered_map<std::string, u32> counts;
  std::vector<const u32*> alike;
  for (const Work* item : work) {
    for (u32 asset = 0; asset < assets; ++asset) alike.push_back(&++counts[walk_key(*item, asset)]);
  }
  std::vector<std::optional<u32>> varied;
  for (auto own = alike.begin(); own != alike.end(); own += assets)
    varied.emplace_back(std::max_element(own, own + assets, [](auto* a, auto* b) { return *a < *b; }) - own);
  return varied;
}

std::vector<Convoy> gathered(std::span<const Work* const> work, std::span<const std::optional<u32>> varied, u32 most) {
  std::vector<Convoy> convoys;
  std::unordered_map<std::string, std::size_t> newest;
  for (std::size_t i = 0; i < work.size(); ++i) {
    const auto [found, is_new] = newest.try_emplace(walk_key(*work[i], varied[i]));
    if (is_new || convoys[found->second].members.size() == most) {
      found->second = convoys.size();
      convoys.push_back({{}, varied[i]});
    }
    convoys[found->second].members.push_back(work[i]);
  }
  std::ranges::stable_sort(convoys, std::greater(), [](const Convoy& convoy) { return convoy.members.size(); });
  return convoys;
}

// In walks of one batch.
double cost_of(const std::vector<Convoy>& convoys) {
  double cost = 0;
  for (const auto& [members, varied] : convoys) {
    const auto followers = static_cast<double>(members.size() - 1);
    cost += 1 + (varied ? followers * moving_share / members.front()->batch->asset_count() : 0);
  }
  return cost;
}

}  // namespace

std::vector<Convoy> convoys_of(std::span<const Work* const> work, u32 most) {
  const Batch& batch = *work.front()->batch;
  if (most > 1 && work.size() > 1 && !batch.asset_digests.empty()) {
    std::vector<Convoy> best = gathered(work, std::vector<std::optional<u32>>(work.size()), most);
    if (!is_wide(batch)) {
      std::vector<Convoy> varying = gathered(work, varied_assets(work), most);
      if (cost_of(varying) < worthwhile_share * cost_of(best)) best = std::move(varying);
    }
    if (cost_of(best) <= worthwhile_share * static_cast<double>(work.size())) return best;
  }
  std::vector<Convoy> alone;
  alone.reserve(work.size());
  for (const Work* item : work) alone.push_back({{item}});
  return alone;
}

}  // namespace lockstep
