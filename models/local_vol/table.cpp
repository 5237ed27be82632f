// The slices, their cells, and the steps that suit them.
#include "models/local_vol/table.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "models/common/merge_times.hpp"

namespace lockstep {
namespace {

void place_nodes(const LocalVolFunction& function, VolSlice& slice) {
  const auto edge = [&](double side) { return log(slice.forward * exp(function.reach(slice, side)) + slice.owed); };
  slice.low = edge(-1);
  slice.scale = (TableNode::count - 1) / max(edge(1) - slice.low, 1e-9);
  slice.offset = 0.5 - slice.low * slice.scale;
}

// The correction grows with time, so a slice lasts no longer than this.
double longest_corrected(double start) { return 0.125 + start / 32; }

void advance_correction(const std::vector<double>& node_vols, VolSlice& slice, RateCorrection& correction) {
  std::vector<double> vols;
  for (const double z : correction.grid()) {
    const double position = std::clamp((z - slice.low) * slice.scale, 0.0, TableNode::count - 1.000001);
    const auto left = static_cast<std::size_t>(position);
    vols.push_back(node_vols[left] + (position - static_cast<double>(left)) * (node_vols[left + 1] - node_vols[left]));
  }
  correction.advance(slice.end, vols);
  slice.excess_variance = correction.excess_variance();
}

// Appends the cells, and sets the slice's own roughness.
void tabulate(const LocalVolFunction& function, const std::optional<RateCorrection>& correction, VolSlice& slice,
              std::vector<double>& cells) {
  double weight = 0;
  double weights = 0;
  double left = 0;
  for (u32 i = 0; i < table_cells; ++i) {
    double right = left;
    if (i < TableNode::count) {
      const TableNode node(slice, i);
      const LocalVolFunction::Reading reading = function.at(slice, node.moneyness);
      right = node.vol(reading.vol);
      if (correction) right *= correction->ratio_at(slice.low + i / slice.scale);
      weight = reading.density;
    }
    const auto [level, slope] = cell_between(i == 0 ? right : left, right, i);
    cells.insert(cells.end(), {level, slope});
    left = right;
    weights += weight;
    slice.roughness += weight * slope * slope;
  }
  slice.roughness *= slice.scale * slice.scale * (slice.end - slice.start) / max(weights, 1e-300);
}

}  // namespace

NodeAdjoints node_adjoints(const PlacedTable& placed, const TableSlopes::Sums& sums) {
  const auto of_cell = [&](u64 cell, u32 number) { return sums.adjoint_at(placed.start + 2 * cell + number); };
  NodeAdjoints adjoints;
  // A cell's numbers are those of the line through its nodes. `next` is what the cell before gave to its right one.
  Binned next = of_cell(0, 0);
  for (u32 node = 0; node < TableNode::count; ++node) {
    Binned& adjoint = adjoints.at(node) = next;
    next = of_cell(node + 1, 0);
    if (node + 1 < TableNode::count) {
      Binned by_rise = of_cell(node + 1, 1);
      add_times(by_rise, -(node + 1.5), next);
      add_times(adjoint, -1, by_rise);
      add_times(next, 1, by_rise);
    } else {
      add_times(adjoint, 1, next);
    }
  }
  return adjoints;
}

void LocalVolTable::outline_on(const LocalVolTable& other) {
  mesh_ = &other;
  slices_.clear();
  cells_.reset();
  if (!other.slices_.empty()) extend(other.slices_.back().end);
}

void LocalVolTable::allow_for(const AssetRates& rates) {
  if (correction_ && correction_->rates() == rates) return;
  correction_.emplace(rates, sqrt(function_->variance_clock(1)));
  slices_.clear();
  cells_.reset();
}

std::size_t LocalVolTable::extend(double time) {
  const std::vector<double>& expiries = function_->expiries;
  const std::vector<TimedValue>& dividends = function_->dividends;
  const std::size_t before = slices_.size();
  while (slices_.empty() || is_before(slices_.back().end, time)) {
    const double start = slices_.empty() ? 0 : slices_.back().end;
    const auto expiry = std::ranges::partition_point(expiries, [&](double other) { return !is_before(start, other); });
    const bool quoted = expiry != expiries.end();
    const double span_start = expiry == expiries.begin() ? 0 : expiry[-1];
    double end =
        start + max(quoted ? (*expiry - span_start) / function_->slices_per_span() : start / 4, 2 * time_tolerance);
    if (correction_) end = min(end, start + longest_corrected(start));
    if (quoted && !is_before(end, *expiry)) end = *expiry;
    const auto dividend =
        std::ranges::partition_point(dividends, [&](TimedValue other) { return !is_before(start, other.time); });
    if (dividend != dividends.end()) end = min(end, dividend->time);
    const double forward = deflated_forward(dividends, quoted ? *expiry : start);
    VolSlice slice = {.start = start,
                      .end = end,
                      .span = static_cast<std::size_t>(expiry - expiries.begin()),
                      .forward = max(forward, 1e-6),
                      .owed = deflated_forward(dividends, start) - forward};
    if (mesh_ == nullptr || slices_.size() >= mesh_->slices_.size()) {
      place_nodes(*function_, slice);
    } else {
      const VolSlice& other = mesh_->slices_[slices_.size()];
      std::tie(slice.low, slice.scale, slice.offset) = std::tie(other.low, other.scale, other.offset);
    }
    slices_.push_back(slice);
  }
  if (mesh_ == nullptr && before < slices_.size()) fill(before);
  return slices_.size() - before;
}

// The cells are made afresh if anything else still holds them.
void LocalVolTable::fill(std::size_t first) {
  using Cells = std::vector<double>;
  const auto cells = cells_.use_count() == 1 ? std::const_pointer_cast<Cells>(cells_)
                                             : std::make_shared<Cells>(cells_ ? *cells_ : Cells());
  for (std::size_t i = first; i < slices_.size(); ++i) {
    VolSlice& slice = slices_[i];
    if (correction_) advance_correction(node_vols(slice), slice, *correction_);
    tabulate(*function_, correction_, slice, *cells);
    const double paid =
        deflated_forward(function_->dividends, slice.start) - deflated_forward(function_->dividends, slice.end);
    if (correction_ && paid > 0) correction_->pay_dividend(paid);
    if (i == 0) continue;
    slice.roughness += slices_[i - 1].roughness;
    slice.excess_variance = max(slice.excess_variance, slices_[i - 1].excess_variance);
  }
  cells_ = cells;
}

std::vector<double> LocalVolTable::node_vols(const VolSlice& slice) const {
  std::vector<double> vols(TableNode::count);
  for (u32 i = 0; i < vols.size(); ++i) {
    const TableNode node(slice, i);
    vols[i] = node.vol(function_->at(slice, node.moneyness).vol);
  }
  return vols;
}

std::vector<double> LocalVolTable::vols_at(double time, std::span<const double> deflated_prices) const {
  const u32 index = slice_at(time);
  const VolSlice& slice = slices_[index];
  std::vector<double> vols(deflated_prices.size());
  std::ranges::transform(deflated_prices, vols.begin(), [&](double price) {
    return read_table(&(*cells_)[index * slice_numbers], log(price) * slice.scale + slice.offset).value;
  });
  return vols;
}

double LocalVolTable::roughness(double time, u32 index) const {
  const VolSlice& last = slices_[index];
  const double before = index > 0 ? slices_[index - 1].roughness : 0;
  return before + (last.roughness - before) * (time - last.start) / (last.end - last.start);
}

u32 LocalVolTable::slice_at(double time, u32 first) const {
  const auto ends_earlier = [&](const VolSlice& slice) { return is_before(slice.end, time); };
  if (!ends_earlier(slices_[first])) return first;
  return std::partition_point(slices_.begin() + first, slices_.end() - 1, ends_earlier) - slices_.begin();
}

void LocalVolTable::add_knots(std::vector<double>& knots) const { merge_before_end(knots, function_->expiries); }

// A smile's width goes with the variance to expiry, and the bias with a step's share of that. So even a short trade
// takes a year's steps, and a day of high variance takes its share of them. A rough table takes up to 16 times more.
void LocalVolTable::add_steps(const GridRequest& request, std::span<const double> knots,
                              std::span<double> steps) const {
  constexpr double least_steps = 64;
  const double trade_steps = max(request.steps_per_year, least_steps);
  const double total = max(function_->variance_clock(request.end), 1e-300);
  double start = 0;
  double variance_so_far = 0;
  double roughness_so_far = 0;
  u32 slice = 0;
  for (std::size_t gap = 0; gap < knots.size(); start = knots[gap++]) {
    const double variance_before = std::exchange(variance_so_far, function_->variance_clock(knots[gap]));
    slice = slice_at(knots[gap], slice);
    const double roughness_before = std::exchange(roughness_so_far, roughness(knots[gap], slice));
    const double share = (variance_so_far - variance_before) / total;
    const double most = 16 * max(share, knots[gap] - start);
    steps[gap] = max(steps[gap], std::round(trade_steps * max(share, min(roughness_so_far - roughness_before, most))));
  }
}

}  // namespace lockstep
