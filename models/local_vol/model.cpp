// The grid and the numbers of local-vol steps.
#include "models/local_vol/model.hpp"

#include <cmath>
#include <utility>

#include "models/common/merge_times.hpp"

namespace lockstep {

void LocalVolModel::add_knots(const GridRequest& /*request*/, std::vector<double>& knots) const {
  merge_before_end(knots, table.surface().spans, &Span::end);
}

// A smile's width goes with the variance to expiry, and the bias with a step's share of that. So even a short trade
// takes a year's steps, and a day of high variance takes its share of them. A rough table takes up to 16 times more.
void LocalVolModel::add_steps(const GridRequest& request, std::span<const double> knots,
                              std::span<double> steps) const {
  constexpr double least_steps = 64;
  const double trade_steps = max(request.steps_per_year, least_steps);
  const double total = max(variance(request.end), 1e-300);
  double start = 0;
  double variance_so_far = 0;
  double roughness_so_far = 0;
  for (std::size_t gap = 0; gap < knots.size(); start = knots[gap++]) {
    const double variance_before = std::exchange(variance_so_far, variance(knots[gap]));
    const double roughness_before = std::exchange(roughness_so_far, table.roughness(knots[gap]));
    const double share = (variance_so_far - variance_before) / total;
    const double roughness = roughness_so_far - roughness_before;
    const double most = 16 * max(share, knots[gap] - start);
    steps[gap] = max(steps[gap], std::round(trade_steps * max(share, min(roughness, most))));
  }
}

void LocalVolModel::write_steps(const StepWriter& writer) const {
  u32 index = 0;
  for (std::size_t i = 0; i < writer.size(); ++i) {
    index = table.slice_at((writer.edges[i] + writer.edges[i + 1]) / 2, index);
    const LocalVolTable::Slice& slice = table.slices()[index];
    writer.steps.put(
        i, Step{.carry = writer.carries[i],
                .offset = slice.offset - slice.scale * writer.carry_until(writer.edges[i]),
                .scale = slice.scale,
                .root_time = sqrt(writer.length(i)),
                .bend = writer.length(i) * slice.scale,
                .table = table.cells() ? writer.tables->place(index, table.cells(), LocalVolTable::slice_numbers) : 0});
  }
}

void LocalVolModel::outline_on(const Diffusion& base) {
  const LocalVolTable& mesh = static_cast<const LocalVolModel&>(base).table;
  table.outline_on(mesh);
  moved_smiles = std::make_shared<const std::vector<SpanCubics>>(moved_cubics(mesh, table.surface()));
}

std::unique_ptr<TableSlopes> LocalVolModel::table_slopes(const InParallel& in_parallel) const {
  return surface_slopes(table, in_parallel);
}

}  // namespace lockstep
