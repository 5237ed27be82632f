// The particles' grid and their hats, which the asset alone decides.
#include "models/slv/leverage.hpp"

#include <algorithm>
#include <cmath>

#include "models/heston/model.hpp"

namespace lockstep {
namespace {

// A year takes so many steps, or fewer in proportion after the second year. The way to each expiry takes at least the
// other number.
constexpr double yearly_steps = 252;
constexpr double steps_to_expiry = 64;

constexpr double chance_beyond_hats = 5e-4;  // on each side

std::vector<double> all_node_vols(const LocalVolTable& table, u32 last_slice) {
  std::vector<double> vols;
  for (u32 i = 0; i <= last_slice; ++i) std::ranges::copy(table.node_vols(table.slices()[i]), std::back_inserter(vols));
  return vols;
}

template <class Plain>
void append_bytes(std::string& text, std::span<const Plain> values) {
  text.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace

SlvStep slv_step(const Heston& model, double time, bool for_single) {
  const HestonStep heston = heston_step(model, 0, time, for_single);
  const double gain = model.rho * 2 / (1 + heston.mean.slope);
  return {.carry = 0,
          .offset = 0,
          .scale = 0,
          .gain = gain,
          .drag = model.sigma * heston.integral.slope * model.rho * model.rho / 2,
          .inverse_sigma = model.sigma > 0 ? 1 / model.sigma : 0,
          .heston = heston,
          .quarter_step = heston.integral.slope / 2,
          .half_gain_squared = gain * gain / 2,
          .table = 0};
}

LeverageTable::LeverageTable(const Heston& variance, u64 particles, CheckedQuotes quotes)
    : variance_(variance),
      pairs_(static_cast<u32>(divide_up(particles, 2 * particle_tile)) * particle_tile),
      delay_(quotes.delay),
      fitted_vol_(std::move(quotes.fitted_vol)),
      run_(std::move(quotes.run_particles)),
      local_vol_(fitted_vol_) {}

u32 LeverageTable::slice_at(double time, u32 first) const {
  const auto ends_earlier = [&](const Slice& slice) { return is_before(slice.end, time); };
  return std::partition_point(slices_.begin() + first, slices_.end() - 1, ends_earlier) - slices_.begin();
}

void LeverageTable::outline_on(const LeverageTable& other) {
  local_vol_.outline_on(other.local_vol_);
  slices_ = other.slices_;
  cells_.reset();
  is_outline_ = true;
}

std::vector<LeverageTable::Slice> LeverageTable::slices_to(double time) const {
  const std::vector<double>& expiries = fitted_vol_->expiries;
  std::vector<Slice> slices;
  for (u32 index = 0; slices.empty() || is_before(slices.back().end, time); ++index) {
    const VolSlice& local = local_vol_.slices()[index];
    const double length = local.end - local.start;
    const double expiry = local.span < expiries.size() ? expiries[local.span] : local.end;
    const double density = max(yearly_steps / max(1.0, expiry / 2), steps_to_expiry / expiry);
    const int steps = std::max(static_cast<int>(std::ceil(length * density - 1e-6)), 1);
    const auto edge = [&](int step) { return step == steps ? local.end : local.start + length * step / steps; };
    for (int i = 0; i < steps && (i == 0 || is_before(edge(i), time)); ++i)
      slices.push_back({edge(i), edge(i + 1), index});
  }
  return slices;
}

std::string LeverageTable::identity() const {
  std::string bytes = std::to_string(pairs_);
  append_bytes(bytes, std::span(&variance_, 1));
  append_bytes(bytes, std::span(&delay_, 1));
  append_bytes(bytes, std::span(fitted_vol_->dividends));
  append_bytes(bytes, std::span(fitted_vol_->expiries));
  for (const FittedVol::Span& span : fitted_vol_->spans) {
    const std::array knots = {span.knots.width, span.knots.first, span.knots.spacing};
    append_bytes<double>(bytes, knots);
    for (const std::vector<double>* numbers : {&span.log_vols, &span.moneyness, &span.chances})
      append_bytes(bytes, std::span(*numbers));
  }
  return bytes;
}

ParticleTask LeverageTable::make_task(std::span<const Slice> slices) const {
  ParticleTask task = {.identity = identity(), .pairs = pairs_, .vols = all_node_vols(local_vol_, slices.back().local)};
  constexpr std::size_t step_size = size_in_doubles<SlvStep> + size_in_doubles<Adjustments>;
  task.step_numbers.resize(slices.size() * step_size);
  double mean = variance_.v0;
  for (const auto& [start, end, index] : slices) {
    const VolSlice& local = local_vol_.slices()[index];
    const auto edge = [&, end = end](double chance) {
      return log(local.forward * exp(fitted_vol_->quantile(local, end, chance)) + local.owed);
    };
    const double low = edge(chance_beyond_hats);
    const double scale = hat_intervals / max(edge(1 - chance_beyond_hats) - low, 1e-9);

    // A delay comes off the steps of twice its length, in proportion.
    const double length =
        end - start - std::copysign(max(min(end, 2 * abs(delay_.time)) - start, 0.0) / 2, delay_.time);
    SlvStep step = slv_step(variance_, length);
    step.carry = start == 0 ? -delay_.value : 0;  // the spot stays, and so falls behind the forward
    step.offset = local.offset;
    step.scale = local.scale;
    const double paid = deflated_forward(fitted_vol_->dividends, start) - deflated_forward(fitted_vol_->dividends, end);
    double* const numbers = task.step_numbers.data();
    StepColumn{numbers, step_size}.put(task.steps.size(), step);
    StepColumn{numbers + size_in_doubles<SlvStep>, step_size}.put(task.steps.size(), Adjustments{0, paid});

    const HestonStep& heston = step.heston;
    task.steps.push_back({.hat_offset = -low * scale,
                          .hat_scale = scale,
                          .node_offset = (local.low - low) * scale,
                          .node_scale = scale / local.scale,
                          .mean = mean,
                          .slope = heston.integral.slope * (1 + heston.mean.slope) / length,
                          .constant = heston.integral(heston.mean.constant) / length,
                          .vols = u64{index} * TableNode::count});
    mean = heston.mean(mean);
  }
  return task;
}

std::size_t LeverageTable::extend(double time) {
  const std::size_t before = slices_.size();
  if (before > 0 && !is_before(slices_.back().end, time)) return 0;
  local_vol_.extend(time);
  std::vector<Slice> slices = slices_to(time);
  if (!is_outline_) {
    // Nothing is kept until all is there, since the particles may run out of memory.
    auto task = std::make_shared<const ParticleTask>(make_task(slices));
    SharedValues means = run_(*task);
    std::vector<double> cells(slices.size() * LocalVolTable::slice_numbers);
    for (std::size_t i = 0; i < slices.size(); ++i)
      task->write_cells(task->steps[i], &(*means)[i * hat_numbers], &cells[i * LocalVolTable::slice_numbers]);
    cells_ = std::make_shared<const std::vector<double>>(std::move(cells));
    task_ = std::move(task);
    means_ = std::move(means);
  }
  slices_ = std::move(slices);
  return is_outline_ ? 0 : slices_.size() - before;
}

ParticleDistribution LeverageTable::particles_at(double expiry) const {
  if (slices_.empty() || is_before(slices_.back().start, expiry)) return {};
  const u32 slice = slice_at(expiry) + 1;
  const ParticleStep& step = task_->steps[slice];
  ParticleDistribution found = {.particles = 2.0 * pairs_,
                                .chances = {means(slice) + hats, means(slice) + hat_numbers}};
  found.prices.reserve(hats);
  for (u32 hat = 0; hat < hats; ++hat) found.prices.push_back(exp((hat - step.hat_offset) / step.hat_scale));
  const VolSlice& local = local_vol_.slices()[slices_[slice - 1].local];
  const auto tail = [&](double price, double side) {
    return local.forward * fitted_vol_->spans[local.span].option_value(price / local.forward, side);
  };
  found.tails = {tail(found.prices.front(), -1), tail(found.prices.back(), 1)};
  return found;
}

SharedValues LeverageTable::means_under(const LocalVolTable& other, u32 pairs) const {
  return run_({.identity = "",
               .pairs = pairs,
               .steps = task_->steps,
               .step_numbers = task_->step_numbers,
               .vols = all_node_vols(other, slices_.back().local)});
}

}  // namespace lockstep
