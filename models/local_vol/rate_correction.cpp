// Implicit steps on a grid that is densest at the forward, and does not depend on how far they go.
#include "models/local_vol/rate_correction.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "numerics/hyperbolic.hpp"

namespace lockstep {
namespace {

constexpr int side_nodes = 120;
constexpr double grid_stretch = 5;  // the grid reaches sinh of this times its width
constexpr double longest_step = 0.025;

// Further out than this chance the ratio is flat, since that of two such small numbers would be noise.
constexpr double thinnest_tail = 1e-4;
constexpr double least_ratio = 0.01, largest_ratio = 25;

// Of x given z, in standard deviations.
constexpr double furthest_mean = 6;

}  // namespace

RateCorrection::RateCorrection(AssetRates rates, double vol)
    : given_(std::move(rates)),
      models_{HullWhiteModel(given_.rates[0].reversion, given_.rates[0].vols),
              HullWhiteModel(given_.rates[1].reversion, given_.rates[1].vols)} {
  const double width = std::clamp(vol / 2, 0.01, 0.5);
  for (int i = -side_nodes; i <= side_nodes; ++i) {
    grid_.push_back(width * hyperbolic_sine(grid_stretch * i / side_nodes));
    prices_.push_back(exp(grid_.back()));
  }
  const std::size_t size = grid_.size();
  for (std::size_t i = 0; i < size; ++i)
    widths_.push_back((grid_[std::min(i + 1, size - 1)] - grid_[i > 0 ? i - 1 : 0]) / 2);
  excesses_ = moments_[0] = moments_[1] = chances_ = Row(size);
  chances_[side_nodes] = 1;
  ratios_.assign(size, 1);
}

// All of each m's equation but the diffusion of z.
void RateCorrection::add_sources(double length, std::span<const double> vols) {
  const std::size_t size = grid_.size();
  const std::array rate_vols = {models_[0].vol_before(time_ + length / 2), models_[1].vol_before(time_ + length / 2)};
  std::array<Row, 2> means = {Row(size), Row(size)};
  for (std::size_t a = 0; a < 2; ++a) {
    const double furthest = furthest_mean * sqrt(covariances_[a][a]);
    for (std::size_t i = 0; i < size; ++i)
      means[a][i] = chances_[i] > 1e-200 ? std::clamp(moments_[a][i] / chances_[i], -furthest, furthest) : 0;
  }
  // Over the step: of the rates, and of the rates given z.
  std::array<std::array<double, 2>, 2> whole = {};
  std::array<std::array<double, 2>, 2> rest = {};
  const auto mean_of = [&](const Row& values) {
    return std::inner_product(values.begin(), values.end(), chances_.begin(), 0.0);
  };
  for (std::size_t a = 0; a < 2; ++a) {
    for (std::size_t b = 0; b < 2; ++b) {
      const double speed = models_[a].reversion() + models_[b].reversion();
      const double added =
          (a == b ? 1 : given_.correlation) * rate_vols[a] * rate_vols[b] * bond_exposure(speed, length);
      const double before = std::exchange(covariances_[a][b], covariances_[a][b] * exp(-speed * length) + added);
      whole[a][b] = (before + covariances_[a][b]) / 2;
      rest[a][b] = whole[a][b] + mean_of(means[a]) * mean_of(means[b]);
      for (std::size_t i = 0; i < size; ++i) rest[a][b] -= means[a][i] * means[b][i] * chances_[i];
    }
  }
  // The forgone rate's drift falls by its covariance with the price, which differs from one z to another.
  const auto with_price = [&](std::size_t a, std::size_t i) {
    return given_.rates[a].correlation * rate_vols[a] * vols[i] * sqrt(ratios_[i]);
  };
  for (std::size_t a = 0; a < 2; ++a) {
    const double mean = mean_of(means[a]);
    double with_drift = 0;
    for (std::size_t i = 0; i < size; ++i) with_drift += (means[a][i] - mean) * with_price(1, i) * chances_[i];
    covariances_[a][1] -= length * with_drift;
    covariances_[1][a] -= length * with_drift;
  }
  for (std::size_t a = 0; a < 2; ++a) {
    Row& moments = moments_[a];
    const double decay = exp(-models_[a].reversion() * length);
    const double span = bond_exposure(models_[a].reversion(), length);
    for (double& moment : moments) moment *= decay;
    for (std::size_t i = 1; i + 1 < size; ++i) {
      const double with_move = with_price(a, i);
      const double with_earned = means[a][i] * means[0][i] + rest[a][0];
      const double with_forgone = means[a][i] * means[1][i] + rest[a][1];
      moments[i] += span * chances_[i] * (whole[a][a] - with_earned - (a == 1 ? with_move : 0));
      const double carried = span * chances_[i] * (with_move + with_earned - with_forgone) / (2 * widths_[i]);
      moments[i + 1] += carried;
      moments[i - 1] -= carried;
    }
  }
}

// By a chain between neighbouring nodes, on which the price is a martingale. p and each m have their own vols.
void RateCorrection::diffuse(double length, std::span<const double> vols) {
  const std::size_t size = grid_.size();
  Row ups(size);
  Row downs(size);
  Row pivots(size);
  const auto factorise = [&](bool is_corrected) {
    for (std::size_t i = 1; i + 1 < size; ++i) {
      const double rise = prices_[i + 1] / prices_[i] - 1;
      const double fall = 1 - prices_[i - 1] / prices_[i];
      const double each = length * vols[i] * vols[i] * (is_corrected ? ratios_[i] : 1) / (rise * fall * (rise + fall));
      ups[i] = each * fall;
      downs[i] = each * rise;
    }
    for (std::size_t i = 0; i < size; ++i)
      pivots[i] = 1 / (1 + ups[i] + downs[i] - (i > 0 ? ups[i - 1] * pivots[i - 1] * downs[i] : 0));
  };
  const auto solve = [&](Row& values) {
    for (std::size_t i = 1; i < size; ++i) values[i] += ups[i - 1] * pivots[i - 1] * values[i - 1];
    values.back() *= pivots.back();
    for (std::size_t i = size - 1; i-- > 0;) values[i] = (values[i] + downs[i + 1] * values[i + 1]) * pivots[i];
  };
  factorise(false);
  solve(chances_);
  factorise(true);
  for (Row& moments : moments_) solve(moments);
}

// Each x has a mean of 0 under its own currency's forward measure.
void RateCorrection::centre_moments() {
  for (std::size_t a = 0; a < 2; ++a) {
    double mean = 0;
    double total = 0;
    for (std::size_t i = 0; i < grid_.size(); ++i) {
      mean += moments_[a][i] * (a == 1 ? prices_[i] : 1);
      total += chances_[i] * (a == 1 ? prices_[i] : 1);
    }
    for (std::size_t i = 0; i < grid_.size(); ++i) moments_[a][i] -= mean / total * chances_[i];
  }
}

std::pair<std::size_t, std::size_t> RateCorrection::middle(double tail) const {
  std::size_t first = 0;
  std::size_t last = grid_.size() - 1;
  for (double below = chances_[first]; below < tail;) below += chances_[++first];
  for (double above = chances_[last]; above < tail;) above += chances_[--last];
  return {first, last};
}

void RateCorrection::find_ratios(double length, std::span<const double> vols) {
  const auto [first, last] = middle(thinnest_tail);
  double earned = 0;   // above the node
  double forgone = 0;  // likewise, times the price
  for (std::size_t i = grid_.size(); i-- > first;) {
    const double own = (earned + moments_[0][i] / 2) - (forgone / prices_[i] + moments_[1][i] / 2);
    earned += moments_[0][i];
    forgone += moments_[1][i] * prices_[i];
    if (i > last) continue;
    const double variance = max(vols[i] * vols[i], 1e-12);
    const double wanted = 1 - 2 * own * widths_[i] / (max(chances_[i], 1e-200) * variance);
    ratios_[i] = std::clamp(wanted, least_ratio, largest_ratio);
    excesses_[i] += abs(ratios_[i] - wanted) * variance * chances_[i] * length;
  }
  std::fill_n(ratios_.begin(), first, ratios_[first]);
  std::fill(ratios_.begin() + static_cast<std::ptrdiff_t>(last), ratios_.end(), ratios_[last]);
}

void RateCorrection::advance(double end, std::span<const double> vols) {
  const int steps = static_cast<int>(std::ceil((end - time_) / longest_step));
  const double length = (end - time_) / steps;
  mean_ratios_.assign(grid_.size(), 0);
  const auto add_half = [&] {
    for (std::size_t i = 0; i < grid_.size(); ++i) mean_ratios_[i] += ratios_[i] / (2 * steps);
  };
  for (int step = 0; step < steps; ++step, time_ += length) {
    add_half();
    add_sources(length, vols);
    diffuse(length, vols);
    centre_moments();
    find_ratios(length, vols);
    add_half();
  }
  time_ = end;
}

// Each node's share goes to the two around its lower price, and keeps its mean.
void RateCorrection::pay_dividend(double deflated_amount) {
  for (Row* values : {&chances_, &moments_[0], &moments_[1]}) {
    Row after(values->size());
    for (std::size_t i = 0, left = 0; i < after.size(); ++i) {
      const double price = max(prices_[i] - deflated_amount, prices_.front());
      while (left + 2 < after.size() && prices_[left + 1] < price) ++left;
      const double share = (price - prices_[left]) / (prices_[left + 1] - prices_[left]);
      after[left] += (1 - share) * (*values)[i];
      after[left + 1] += share * (*values)[i];
    }
    *values = std::move(after);
  }
}

double RateCorrection::ratio_at(double z) const {
  const auto right = std::upper_bound(grid_.begin() + 1, grid_.end() - 1, z) - grid_.begin();
  const double share = std::clamp((z - grid_[right - 1]) / (grid_[right] - grid_[right - 1]), 0.0, 1.0);
  return sqrt(mean_ratios_[right - 1] + share * (mean_ratios_[right] - mean_ratios_[right - 1]));
}

double RateCorrection::excess_variance() const {
  const auto [first, last] = middle(0.025);
  double most = 0;
  for (std::size_t i = first; i <= last; ++i) most = max(excesses_[i] / max(chances_[i], 1e-200), most);
  return most;
}

}  // namespace lockstep
