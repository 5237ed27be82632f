// Batches with the same key go together.
#include "engine/cuda/convoys.hpp"

#include <map>
#include <unordered_map>

#include "engine/cuda/source_shape.hpp"

namespace lockstep {
namespace {

// A kernel for convoys needs more registers, so it must bring the cost of the walks down to this share.
constexpr double worthwhile_share = 2.0 / 3;

// Of an asset's whole step, the share that is not the drawing of its normals.
constexpr double moving_share = 0.5;

std::string draws_key(const Work& work) {
  const Batch& batch = *work.batch;
  Key key;
  key.add(work.first_tile, work.tiles, batch.seed, batch.first_stream, batch.chunking, batch.schedule_digest,
          batch.header.size(), batch.trades.size(), batch.shared_counters);
  for (u32 i = batch.correlation_offset(); i < batch.states_offset(); ++i) key.add(batch.header[i]);
  key.add_all(batch.segment_ends);
  return key.bytes();
}

// Batches that share their draws have the same number.
std::vector<u32> number_draws(std::span<const Work* const> work) {
  std::unordered_map<std::string, u32> known;
  std::vector<u32> numbers;
  for (const Work* item : work) numbers.push_back(known.try_emplace(draws_key(*item), known.size()).first->second);
  return numbers;
}

// Those that share the walk of all assets but `varied` have the same key.
struct WalkKey {
  const Batch* batch;
  u32 draws;
  std::optional<u32> varied;

  bool operator<(const WalkKey& other) const {
    if (draws != other.draws || varied != other.varied)
      return std::tie(draws, varied) < std::tie(other.draws, other.varied);
    for (u32 asset = 0; asset < batch->asset_count(); ++asset) {
      const auto order = batch->asset_digests[asset] <=> other.batch->asset_digests[asset];
      if (asset != varied && std::is_neq(order)) return std::is_lt(order);
    }
    return false;
  }
};

// For each batch, the asset apart from which it is like most others.
std::vector<std::optional<u32>> varied_assets(std::span<const Work* const> work, std::span<const u32> draws) {
  const u32 assets = work.front()->batch->asset_count();
  std::map<WalkKey, u32> counts;
  std::vector<const u32*> alike;
  for (std::size_t i = 0; i < work.size(); ++i) {
    for (u32 asset = 0; asset < assets; ++asset) alike.push_back(&++counts[{work[i]->batch, draws[i], asset}]);
  }
  std::vector<std::optional<u32>> varied;
  for (auto own = alike.begin(); own != alike.end(); own += assets)
    varied.emplace_back(std::max_element(own, own + assets, [](auto* a, auto* b) { return *a < *b; }) - own);
  return varied;
}

std::vector<Convoy> gathered(std::span<const Work* const> work, std::span<const u32> draws,
                             std::span<const std::optional<u32>> varied, u32 most) {
  std::vector<Convoy> convoys;
  std::map<WalkKey, std::size_t> newest;
  for (std::size_t i = 0; i < work.size(); ++i) {
    const auto [found, is_new] = newest.try_emplace({work[i]->batch, draws[i], varied[i]});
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
    const std::vector<u32> draws = number_draws(work);
    std::vector<Convoy> best = gathered(work, draws, std::vector<std::optional<u32>>(work.size()), most);
    if (!is_wide(batch) && !batch.layout.is_linked()) {
      std::vector<Convoy> varying = gathered(work, draws, varied_assets(work, draws), most);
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
