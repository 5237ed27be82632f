// Each model writes its own steps. The market's part of them is written here.
#include "engine/plan/dynamics.hpp"

#include <cstring>
#include <map>

#include "engine/plan/links.hpp"
#include "models/asset.hpp"
#include "numerics/triangle.hpp"
#include "rng/box_muller.hpp"

namespace lockstep {
namespace {

void write_jumps(const Jumps& jumps, std::span<const double> edges, std::span<const JumpTiming> timings,
                 StepTables& tables, StepColumn steps) {
  JumpWriter writer(jumps, tables);
  for (std::size_t step = 0; step < timings.size(); ++step) {
    const std::size_t end = step + (timings[step] == JumpTiming::own_and_next ? 2 : 1);
    steps.put(step, writer.step_over(timings[step] == JumpTiming::none ? 0 : edges[end] - edges[step]));
  }
}

void write_adjustments(const AssetData& asset, std::span<const double> edges, StepColumn steps) {
  auto dividend = asset.dividends.begin();
  for (std::size_t step = 0; step + 1 < edges.size(); ++step) {
    double cash = 0;
    for (; dividend != asset.dividends.end() && !is_before(edges[step + 1], dividend->time); ++dividend)
      cash += dividend->value;
    steps.put(step,
              Adjustments{.quanto = asset.quanto * sqrt(edges[step + 1] - edges[step]), .dividend = cash / asset.spot});
  }
}

// Less what the jumps add on average.
std::vector<double> carries_of(const AssetData& asset, std::span<const double> edges) {
  std::vector<double> carries(edges.size() - 1);
  for (std::size_t step = 0; step < carries.size(); ++step) {
    carries[step] = asset.forward_growth(edges[step], edges[step + 1]);
    if (asset.jumps) carries[step] -= jump_cumulant(*asset.jumps, 1, edges[step + 1] - edges[step]);
  }
  return carries;
}

double largest_shock(const PathSpec& paths, u32 asset) {
  const std::vector<double>& correlation = *paths.correlation;
  double largest = 0;
  for (u32 other = 0; other <= asset; ++other)
    largest += abs(correlation[triangle_row(asset) + other]) * largest_normal;
  if (paths.pairs_draws) largest = paired_normal(largest, largest);
  return paths.suits_sobol ? largest * largest_bridge_gain : largest;
}

// Shared tables are known by their address.
Sha256 digest_of(u32 asset, const Batch& batch) {
  const auto& [shape, first] = batch.layout.assets[asset];
  const AssetTables& tables = batch.tables[asset];
  return raw_sha256([&, &shape = shape, &first = first](const AddBytes& add) {
    add(bytes_of(batch.starts().subspan(first.state, shape.states())));
    for (u32 step = 0; step < batch.steps(); ++step)
      add(bytes_of(std::span(batch.step_of(asset, step).numbers, shape.numbers())));
    const double* const address = tables.data();
    add(!tables.placed.empty() ? bytes_of(std::span(&address, 1)) : bytes_of(std::span(address, tables.size)));
  });
}

// What an asset with tables was made from tells it apart as well as its steps' numbers would, with far less to hash.
Sha256 digest_of_source(const AssetData& asset, const AssetTables& tables, const Sha256& edges) {
  Key key;
  key.add(asset.inputs.get(), tables.data(), edges);
  return raw_sha256([&](const AddBytes& add) { add(key.bytes()); });
}

}  // namespace

void write_dynamics(const PathSpec& paths, const MarketData& market, bool may_share_tables, Batch& batch) {
  const std::span<const double> edges = paths.edges;
  const double largest_moderate =
      paths.suits_single ? FormatOf<float>::moderate_exponent : FormatOf<double>::moderate_exponent;
  std::vector<double> starts;
  for (auto& [shape, first] : batch.layout.assets) {
    const AssetData& asset = market.assets[paths.assets[first.asset]];
    batch.header.insert(batch.header.end(), {asset.spot, log(asset.spot)});
    starts.push_back(0);
    std::ranges::copy(asset.diffusion->start(), std::back_inserter(starts));

    double* const numbers = &batch.step_numbers[first.number];
    const std::vector<double> carries = carries_of(asset, edges);
    StepTables tables(may_share_tables);
    const StepWriter writer = {.times = batch.times,
                               .edges = edges,
                               .carries = carries,
                               .carry_until = [&](double time) { return asset.carry(0, time); },
                               .for_single = paths.suits_single,
                               .steps = {numbers, batch.step_size},
                               .tables = &tables};
    asset.diffusion->write_steps(writer);
    if (shape.jumps)
      write_jumps(jumps_of(first.asset, paths, market), edges, paths.jump_timings, tables,
                  {numbers + shape.jumps_offset(), batch.step_size});
    if (shape.dividends || shape.quanto)
      write_adjustments(asset, edges, {numbers + shape.adjustments_offset(), batch.step_size});

    shape.moderate = !shape.jumps && !shape.dividends && !shape.quanto && shape.links.key() == 0 &&
                     asset.diffusion->largest_log_return(writer, largest_shock(paths, first.asset)) < largest_moderate;
    batch.tables.push_back(std::move(tables).finish());
  }
  write_links(paths, market, batch);
  batch.header.insert(batch.header.end(), starts.begin(), starts.end());
  batch.header.insert(batch.header.end(), paths.correlation->begin(), paths.correlation->end());
}

void set_digests(const PathSpec& paths, const MarketData& market, Batch& batch) {
  std::optional<Sha256> edges;
  for (u32 asset = 0; asset < batch.asset_count(); ++asset) {
    const bool is_known_by_source = !batch.tables[asset].placed.empty() && !paths.measure.is_linked &&
                                    !paths.suits_single && !batch.layout.assets[asset].shape.jumps;
    if (is_known_by_source && !edges)
      edges = raw_sha256([&](const AddBytes& add) { add(bytes_of(std::span(paths.edges))); });
    batch.asset_digests.push_back(
        is_known_by_source ? digest_of_source(market.assets[paths.assets[asset]], batch.tables[asset], *edges)
                           : digest_of(asset, batch));
  }
  std::string schedule(bytes_of(std::span<const double>(batch.times)));
  for (const Batch::PlacedEvent& event : batch.events) {
    for (u32 step = 0; step < batch.steps(); ++step) schedule += batch.is_due(event, step) ? '1' : '0';
  }
  batch.schedule_digest = raw_sha256([&](const AddBytes& add) { add(schedule); });
}

DiffusedStep diffuse_one(const Batch& batch, u32 asset, u32 step, const StepInputs& inputs) {
  AssetPath<double, Processes::most_states> path = {};
  path.log_return = inputs.log_return;
  path.states[0] = inputs.state;
  diffuse<Processes::all>(batch.layout.assets[asset].shape, batch.step_of(asset, step), path, inputs.shock,
                          [&](u32) { return inputs.own_normal; });
  return {.log_return = path.log_return, .state = path.states[0], .variance = path.bridge_variance};
}

}  // namespace lockstep
