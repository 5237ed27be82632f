// The nodes, the quadratures, and the bands that they come to.
#include "engine/exercise/lattice.hpp"

#include <cmath>
#include <ranges>
#include <utility>

#include "engine/plan/dynamics.hpp"
#include "models/common/cubic_weights.hpp"
#include "models/common/poisson.hpp"
#include "numerics/hyperbolic.hpp"

namespace lockstep {
namespace {

constexpr double reach = 5.5;  // of the nodes and of a quadrature, in standard deviations
constexpr double widest = 25;  // of the nodes, in the log of the price
constexpr u32 vol_rows = 31;
constexpr std::size_t most_transitions = 32;  // that are remembered

// Closest together near today's vol.
std::vector<double> vol_nodes(const VolRange& range) {
  const double today = range.today;
  const double later = range.at_end;
  const double deviation = max(range.deviation, max(0.03 * max(today, later), 1e-4));
  const double scale = max(min(deviation, max(today, later)), deviation / 8);
  const double first = inverse_hyperbolic_sine((max(min(today, later) - 4.5 * deviation, 0.0) - today) / scale);
  const double last = inverse_hyperbolic_sine((max(today, later) + 4.5 * deviation - today) / scale);
  std::vector<double> vols(vol_rows);
  for (u32 i = 0; i < vol_rows; ++i)
    vols[i] = max(today + scale * hyperbolic_sine(first + (last - first) * i / (vol_rows - 1)), 0.0);
  return vols;
}

// Calls visit(z, weight) at equal distances. A call's value lies `deviation` further up than the paths do.
template <class Visit>
void each_normal(double distance, double deviation, const Visit& visit) {
  for (double i = -std::floor(reach / distance); i * distance <= reach + deviation; ++i)
    visit(i * distance, distance * normal_density_at_0 * exp(-0.5 * i * distance * i * distance));
}

// The weights then sum to 1, and the price has a mean of 1.
template <class Move>
void keep_forward(std::vector<Move>& moves) {
  double total = 0;
  double mean = 0;
  for (const Move& move : moves) {
    total += move.weight;
    mean += move.weight * exp(move.log_return);
  }
  const double excess = log(mean / total);
  for (Move& move : moves) {
    move.weight /= total;
    move.log_return -= excess;
  }
}

template <class Map, class Make>
const auto& remembered(Map& known, const typename Map::key_type& key, const Make& make) {
  if (const auto found = known.find(key); found != known.end()) return found->second;
  if (known.size() == most_transitions) known.clear();
  return known.emplace(key, make()).first->second;
}

}  // namespace

Lattice::Lattice(const AssetData& asset, const Batch& batch, std::size_t dates, const Stages& stages)
    : asset_(asset),
      batch_(batch),
      stages_(stages),
      shape_(batch.layout.assets.front().shape),
      steps_left_(batch.steps()) {
  const std::optional<VolRange> range = asset.diffusion->vol_range(batch.times.back());
  vols_ = range ? vol_nodes(*range) : std::vector{0.0};
  for (const double vol : vols_) variances_.push_back(vol * vol);
  place_nodes(dates);
  values_.resize(vols_.size() * row_size());
  next_values_.resize(values_.size());
}

void Lattice::place_nodes(std::size_t dates) {
  const double end = batch_.times.back();
  double deviation = max(sqrt(asset_.total_variance(end)), 1e-3);
  if (const std::optional<VolRange> range = asset_.diffusion->vol_range(end))
    deviation += 0.5 * range->deviation * sqrt(end);
  double high = reach * deviation + deviation * deviation / 2;
  if (asset_.jumps) high = max(high, abs(asset_.jumps->mean) + 3 * asset_.jumps->vol + 2 * deviation);
  high = min(high, widest);
  double owed = 0;
  for (const auto [time, cash] : asset_.dividends)
    owed += is_before(end, time) ? 0 : cash / asset_.spot * exp(-asset_.forward_growth(0, time));
  // Under local vol, the side of the puts has the higher vols.
  const double lowest = exp(is_local() ? -min(1.3 * high, widest) : -high);
  const double low = log(max(lowest - owed, lowest * max(1 - owed, 0.05) / 3));

  // A boundary must be known to a few hundredths of the move from one date to the next.
  const bool has_rows = vols_.size() > 1;
  const double wanted = (has_rows ? 0.6 * asset_.diffusion->peak_width(end) : 0.25) *
                        sqrt(asset_.diffusion->variance(end) / static_cast<double>(dates));
  const double most = !asset_.is_lognormal() ? 1024 : (shape_.jumps ? 2048 : 4096);
  const double count = std::clamp((high - low) / max(wanted, 1e-9), has_rows ? 256.0 : 512.0, most);
  nodes_ = static_cast<u32>(std::ceil(count / Convolution::block)) * Convolution::block;
  spacing_ = (high - low) / nodes_;
  centre_ = std::min(static_cast<int>(-low / spacing_), static_cast<int>(nodes_) - 8);
  ratios_.resize(row_size());
  for (int i = 0; i < std::ssize(ratios_); ++i) ratios_[i] = exp((i - static_cast<int>(nodes_) - centre_) * spacing_);
}

double Lattice::log_forward() const { return asset_.forward_growth(0, time(steps_left_)); }

std::vector<Lattice::Move> Lattice::diffusion_moves(double log_return, double variance) const {
  const auto step = [&](double shock, double own) {
    return diffuse_one(batch_, 0, steps_left_,
                       {.log_return = log_return, .state = variance, .shock = shock, .own_normal = own});
  };
  std::vector<Move> moves;
  moves.reserve(32);
  std::vector<double> deviations;
  const auto add = [&](double weight, double shock, double own) {
    const DiffusedStep end = step(shock, own);
    moves.push_back({.weight = weight, .log_return = end.log_return - log_return, .variance = end.state});
    if (shape_.quanto) deviations.push_back(sqrt(end.variance));
  };
  if (shape_.process.dimensions.normals == 1) {
    // A value has a kink wherever it was exercised, so the points lie no further apart than the nodes.
    const double deviation = sqrt(step(0, 0).variance);
    const double closest = is_local() ? 0.5 : 1.0 / 64;
    each_normal(std::clamp(spacing_ / max(deviation, 1e-300), closest, 0.5), deviation,
                [&](double z, double weight) { add(weight, z, 0); });
  } else {
    each_normal(1.0 / 3, 0, [&](double shock, double first) {
      each_normal(1.0 / 3, 0, [&](double own, double second) {
        if (shock * shock + own * own < 22) add(first * second, shock, own);
      });
    });
  }
  keep_forward(moves);

  for (std::size_t i = 0; i < deviations.size(); ++i) moves[i].log_return += deviations[i] * adjustments().quanto;
  return moves;
}

std::vector<Lattice::Move> Lattice::jump_moves() const {
  const Jumps& jumps = *asset_.jumps;
  const std::vector<double> masses = poisson_masses(jumps.intensity * (time(steps_left_ + 1) - time(steps_left_)));
  std::vector<Move> moves = {{masses[0], 0, 0}};
  for (std::size_t n = 1; n < masses.size(); ++n) {
    if (masses[n] < 1e-9) continue;
    const auto count = static_cast<double>(n);
    const double deviation = jumps.vol * sqrt(count);
    each_normal(std::clamp(spacing_ / max(deviation, 1e-300), 1.0 / 16, 0.5), deviation, [&](double z, double weight) {
      moves.push_back({masses[n] * weight, count * jumps.mean + deviation * z, 0});
    });
  }
  keep_forward(moves);
  return moves;
}

int Lattice::stride_within(double distance) const {
  return static_cast<int>(std::clamp(distance / spacing_, 1.0, 16.0));
}

// The first of four nodes, counted in strides from the one that the move starts at, and their weights.
std::pair<int, std::array<double, 4>> Lattice::stencil(double log_move, int stride) const {
  const double furthest = static_cast<double>(nodes_) / stride - 3;
  const double position = min(max(log_move / (stride * spacing_), -furthest), furthest);
  const double below = std::floor(position);
  const double* const own = &ratios_[nodes_ + centre_];
  const std::array points = {own[-stride], own[0], own[stride], own[2 * stride]};
  return {static_cast<int>(below) - 1, cubic_weights(points.data(), exp((position - below) * (stride * spacing_)))};
}

// The first of four rows, and their weights.
std::pair<u32, std::array<double, 4>> Lattice::vol_stencil(double variance) const {
  variance = min(max(variance, variances_.front()), variances_.back());
  const auto above = std::ranges::upper_bound(variances_, variance) - variances_.begin();
  const auto first = static_cast<u32>(std::clamp<std::ptrdiff_t>(above - 2, 0, std::ssize(variances_) - 4));
  return {first, cubic_weights(&variances_[first], variance)};
}

void Lattice::add_bands(u32 to, std::span<const Move> moves, bool keeps_vol, int stride, Transition& transition) const {
  std::map<u32, std::vector<double>> taken;  // from each row, by the node's distance plus `nodes_`
  for (const Move& move : moves) {
    const auto [first, weights] = stencil(move.log_return, stride);
    const auto [first_row, shares] =
        keeps_vol ? std::pair(to, std::array{1.0, 0.0, 0.0, 0.0}) : vol_stencil(move.variance);
    for (u32 k = 0; k < (keeps_vol ? 1U : 4U); ++k) {
      std::vector<double>& sums = taken.try_emplace(first_row + k, 2 * nodes_ + 1).first->second;
      for (u32 i = 0; i < 4; ++i) sums[nodes_ + first + i] += move.weight * shares.at(k) * weights.at(i);
    }
  }
  for (const auto& [from, sums] : taken) {
    const auto counts = [](double weight) { return weight != 0; };
    const auto first = std::ranges::find_if(sums, counts);
    if (first == sums.end()) continue;
    transition.push_back({.to = to,
                          .from = from,
                          .first = (static_cast<int>(first - sums.begin()) - static_cast<int>(nodes_)) * stride,
                          .stride = stride,
                          .weights = {first, std::find_if(sums.rbegin(), sums.rend(), counts).base()}});
  }
}

Lattice::Band Lattice::band_from(u32 node) const {
  const std::vector<Move> moves = diffusion_moves(log_forward() + (static_cast<int>(node) - centre_) * spacing_, 0);
  std::vector<std::pair<int, std::array<double, 4>>> parts;
  parts.reserve(moves.size());
  for (const Move& move : moves) {
    for (double& weight : parts.emplace_back(stencil(move.log_return)).second) weight *= move.weight;
  }
  const auto [left, right] = std::ranges::minmax(parts | std::views::keys);
  Band band = {.to = 0, .from = 0, .first = left, .stride = 1, .weights = std::vector<double>(right - left + 4)};
  for (const auto& [first, weights] : parts) {
    for (int i = 0; i < 4; ++i) band.weights[first - left + i] += weights.at(i);
  }
  return band;
}

// Between two nodes that have a quadrature, the weights are a mixture of theirs, and so keep the forward too.
Lattice::Transition Lattice::local_bands() const {
  Transition transition;
  Band after = band_from(0);
  for (u32 node = 0; node < nodes_; node += mixed_nodes()) {
    const Band before = std::exchange(after, band_from(node + mixed_nodes()));
    const auto end_of = [](const Band& band) { return band.first + static_cast<int>(band.weights.size()); };
    const int first = std::min(before.first, after.first);
    std::vector<double> weights(2 * std::size_t(std::max(end_of(before), end_of(after)) - first));
    for (std::size_t i = 0; i < before.weights.size(); ++i) weights[2 * (before.first - first + i)] = before.weights[i];
    for (std::size_t i = 0; i < after.weights.size(); ++i)
      weights[2 * (after.first - first + i) + 1] = after.weights[i];
    transition.push_back({.to = 0, .from = 0, .first = first, .stride = 1, .weights = std::move(weights)});
  }
  return transition;
}

// Steps that are equal to a float's digits share one.
const Lattice::Transition& Lattice::diffusion() {
  const bool is_flat = asset_.is_lognormal();
  const std::tuple<float, float, u64> key = {
      time(steps_left_ + 1) - time(steps_left_), is_flat ? sqrt(diffuse_one(batch_, 0, steps_left_, {}).variance) : 0,
      shape_.process.dimensions.has_table ? bits_of(step_numbers()[shape_.process.numbers - 1]) : 0};
  return remembered(diffusions_, key, [&] {
    if (is_local()) return local_bands();
    Transition transition;
    const double root_time = sqrt(time(steps_left_ + 1) - time(steps_left_));
    for (u32 to = 0; to < vols_.size(); ++to)
      add_bands(to, diffusion_moves(0, variances_[to]), is_flat, stride_within(0.6 * vols_[to] * root_time),
                transition);
    return transition;
  });
}

const Lattice::Transition& Lattice::jumps() {
  return remembered(jumps_, static_cast<float>(time(steps_left_ + 1) - time(steps_left_)), [&] {
    const std::vector<Move> moves = jump_moves();  // the first has no jump
    Transition one_row;
    add_bands(0, std::span(moves).first(1), true, 1, one_row);
    add_bands(0, std::span(moves).subspan(1), true, stride_within(asset_.jumps->vol / 6), one_row);
    Transition transition;
    for (u32 row = 0; row < vols_.size(); ++row) {
      for (Band band : one_row) {
        band.to = band.from = row;
        transition.push_back(std::move(band));
      }
    }
    return transition;
  });
}

// Past the nodes it goes on straight, and an option is never worth less than 0.
double Lattice::interpolate(std::span<const double> values, double ratio) const {
  const std::span<const double> at = ratios();
  if (ratio <= at.front() || ratio >= at.back()) {
    const std::size_t i = ratio <= at.front() ? 0 : nodes_ - 2;
    return max(values[i] + (values[i + 1] - values[i]) / (at[i + 1] - at[i]) * (ratio - at[i]), 0.0);
  }
  const auto above = std::ranges::upper_bound(at, ratio) - at.begin();
  const auto first = std::clamp<std::ptrdiff_t>(above - 2, 0, nodes_ - 4);
  double sum = 0;
  for (auto value = values.begin() + first; const double weight : cubic_weights(&at[first], ratio))
    sum += weight * *value++;
  return sum;
}

double Lattice::value_at(double log_return, double variance) {
  const double ratio = exp(log_return - log_forward());
  if (vols_.size() == 1) return interpolate(row(0), ratio);
  auto [next, shares] = vol_stencil(variance);
  double sum = 0;
  for (const double share : shares) sum += share * interpolate(row(next++), ratio);
  return sum;
}

// `share` is of the forward.
void Lattice::undo_dividend(double share) {
  for (std::size_t vol = 0; vol < vols_.size(); ++vol) {
    const std::vector<double> after(row(vol).begin(), row(vol).end());
    std::ranges::transform(ratios(), row(vol).begin(),
                           [&](double ratio) { return interpolate(after, max(ratio - share, 0.0)); });
  }
}

void Lattice::apply(const Transition& transition, ThreadPool& threads, Progress& progress) {
  const auto taps = [&](const Band& band) { return static_cast<int>(band.weights.size() / (is_local() ? 2 : 1)); };
  std::vector<std::pair<int, int>> beyond(vols_.size());  // how far each row is read past its ends
  for (const Band& band : transition) {
    auto& [left, right] = beyond[band.from];
    left = std::max(left, -band.first);
    right = std::max(right, band.first + (taps(band) - 1) * band.stride);
  }
  for (std::size_t vol = 0; vol < vols_.size(); ++vol) {
    const auto extend = [&, values = row(vol).data(), at = ratios().data()](int edge, int side, int count) {
      const double slope = (values[edge] - values[edge - side]) / (at[edge] - at[edge - side]);
      for (int i = edge + side; count-- > 0; i += side) values[i] = max(values[edge] + slope * (at[i] - at[edge]), 0.0);
    };
    extend(0, -1, beyond[vol].first);
    extend(static_cast<int>(nodes_) - 1, 1, beyond[vol].second);
  }
  const auto take_row = [&](std::size_t vol) {
    double* const sums = &next_values_[vol * row_size() + nodes_];
    std::fill_n(sums, nodes_, 0.0);
    u32 node = 0;
    for (const Band& band : std::ranges::equal_range(transition, vol, {}, &Band::to)) {
      const Convolution task = {.values = row(band.from).data() + node + band.first,
                                .weights = band.weights.data(),
                                .sums = sums + node,
                                .lanes = is_local() ? mixed_nodes() : nodes_,
                                .taps = static_cast<u32>(taps(band)),
                                .stride = static_cast<u32>(band.stride)};
      (is_local() ? stages_.convolve_mixed : stages_.convolve)(task);
      node += is_local() ? task.lanes : 0;
    }
  };
  threads.for_each(vols_.size(), take_row, progress);
  values_.swap(next_values_);
}

void Lattice::step_back(ThreadPool& threads, Progress& progress) {
  const double end = log_forward();
  --steps_left_;

  if (shape_.dividends && adjustments().dividend != 0) undo_dividend(adjustments().dividend * exp(-end));
  if (shape_.jumps) apply(jumps(), threads, progress);
  apply(diffusion(), threads, progress);
}

}  // namespace lockstep
