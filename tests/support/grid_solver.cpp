// Trinomial steps in the log of the price, with the jumps of a period taken at once, which is exact.
#include "tests/support/grid_solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

namespace lockstep::test {
namespace {

using Values = std::vector<double>;

class Grid {
 public:
  // The nodes are those of `usual`, so that bumps share them.
  Grid(const GridMarket& usual, const GridMarket& market, const GridTrade& trade) : market_(market), trade_(trade) {
    const double end = trade.dates.back();
    const double deviation = usual.vol * std::sqrt(end);
    width_ = deviation * std::min(0.02, 0.3 / std::sqrt(static_cast<double>(trade.dates.size())));
    double reach = 6 * deviation + std::abs(usual.rate - usual.yield) * end;
    if (usual.intensity > 0) reach += (std::abs(usual.jump_mean) + 2 * usual.jump_vol) * (2 + usual.intensity * end);
    for (const auto& [time, cash] : usual.dividends) reach += 2 * cash / usual.spot;
    half_ = static_cast<int>(reach / width_);
    for (int i = -half_; i <= half_; ++i) prices_.push_back(usual.spot * std::exp(i * width_));
  }

  // The values of the first state at three nodes round the spot, after `elapsed` years.
  std::array<double, 3> solve(double elapsed) const {
    std::vector<Values> values(trade_.states, Values(prices_.size()));
    std::set<double, std::greater<>> times(trade_.dates.begin(), trade_.dates.end());
    for (const auto& [time, cash] : market_.dividends) {
      if (time < trade_.dates.back()) times.insert(time);
    }
    for (auto time = times.begin(); time != times.end(); ++time) {
      const auto date = std::ranges::find(trade_.dates, *time);
      if (date != trade_.dates.end()) decide(date - trade_.dates.begin(), values);
      const double period = *time - (std::next(time) != times.end() ? *std::next(time) : elapsed);
      for (Values& state : values) {
        if (market_.dividends.contains(*time)) drop(market_.dividends.at(*time), state);
        if (market_.intensity > 0) jump(period, state);
        diffuse(period, state);
      }
    }
    return {values[0][half_ - 1], values[0][half_], values[0][half_ + 1]};
  }

  double width() const { return width_; }

 private:
  // Straight between the nodes and beyond them, less the bend that the nodes show.
  double at(const Values& values, double price) const {
    const double position = std::log(std::max(price, 1e-9) / prices_[0]) / width_;
    const auto i = static_cast<std::size_t>(std::clamp(std::round(position), 1.0, 2.0 * half_ - 1));
    const double left = (values[i] - values[i - 1]) / (prices_[i] - prices_[i - 1]);
    const double right = (values[i + 1] - values[i]) / (prices_[i + 1] - prices_[i]);
    const double bend = position < 0 || position > 2 * half_ ? 0 : (right - left) / (prices_[i + 1] - prices_[i - 1]);
    return values[i] + (price - prices_[i]) * (left + bend * (price - prices_[i - 1]));
  }

  // What a date changes is averaged over each cell, so that a step may lie anywhere in it.
  void decide(std::size_t date, std::vector<Values>& values) const {
    constexpr int points = 32;
    const std::vector<Values> after = values;
    Values held(trade_.states);
    Values decided(trade_.states);
    std::vector<Values> changes(trade_.states, Values(prices_.size()));
    for (std::size_t i = 0; i < prices_.size(); ++i) {
      for (std::size_t state = 0; state < held.size(); ++state) decided[state] = after[state][i];
      trade_.decide(date, prices_[i], decided);
      for (std::size_t state = 0; state < held.size(); ++state) {
        values[state][i] = decided[state];
        changes[state][i] = decided[state] - after[state][i];
      }
    }
    for (std::size_t i = 2; i + 2 < prices_.size(); ++i) {
      const auto is_rough = [&](const Values& change) {
        const double fourth = change[i - 2] - 4 * change[i - 1] + 6 * change[i] - 4 * change[i + 1] + change[i + 2];
        return std::abs(fourth) > 1e-7 * prices_[i];
      };
      if (std::ranges::none_of(changes, is_rough)) continue;
      for (std::size_t state = 0; state < held.size(); ++state) values[state][i] = after[state][i];
      for (int k = 0; k < points; ++k) {
        const double price = prices_[i] * std::exp(((k + 0.5) / points - 0.5) * width_);
        for (std::size_t state = 0; state < held.size(); ++state)
          held[state] = decided[state] = at(after[state], price);
        trade_.decide(date, price, decided);
        for (std::size_t state = 0; state < held.size(); ++state)
          values[state][i] += (decided[state] - held[state]) / points;
      }
    }
  }

  void drop(double cash, Values& values) const {
    const Values after = values;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = at(after, std::max(prices_[i] - cash, 0.0));
  }

  void jump(double period, Values& values) const {
    const double expected = market_.intensity * period;
    const int reach = half_;
    Values weights(2 * reach + 1);
    weights[reach] = std::exp(-expected);
    for (double count = 1, mass = weights[reach] * expected; mass > 1e-10; mass *= expected / ++count) {
      const double deviation = market_.jump_vol * std::sqrt(count);
      for (int k = -reach; k <= reach; ++k) {
        const double z = (k * width_ - count * market_.jump_mean) / deviation;
        weights[k + reach] += mass * width_ / deviation * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
      }
    }
    Values after;
    for (int i = -half_ - reach; i <= half_ + reach; ++i)
      after.push_back(std::abs(i) <= half_ ? values[i + half_] : at(values, prices_[half_] * std::exp(i * width_)));
    std::ranges::fill(values, 0);
    for (std::size_t k = 0; k < weights.size(); ++k) {
      for (std::size_t i = 0; i < values.size() && weights[k] > 1e-14; ++i) values[i] += weights[k] * after[i + k];
    }
  }

  // The weights keep the forward and the variance of the log.
  void diffuse(double period, Values& values) const {
    const double variance = market_.vol * market_.vol * period / (width_ * width_);
    const double steps = std::ceil(3 * variance + 1e-9);
    const double compensator =
        market_.intensity * (std::exp(market_.jump_mean + market_.jump_vol * market_.jump_vol / 2) - 1);
    const double carry = (market_.rate - market_.yield - compensator) * period / steps;
    const double drift = carry / width_ - variance / steps * width_ / 2;
    const double both = variance / steps + drift * drift;
    const double up = (std::expm1(carry) - both * std::expm1(-width_)) / (2 * std::sinh(width_));
    const double discount = std::exp(-market_.rate * period / steps);
    const double growth = std::exp(width_);
    Values next(values.size());
    for (int step = 0; step < steps; ++step) {
      const std::size_t last = values.size() - 1;
      for (std::size_t i = 1; i < last; ++i)
        next[i] = discount * (up * values[i + 1] + (both - up) * values[i - 1] + (1 - both) * values[i]);
      next[0] = next[1] - (next[2] - next[1]) / growth;
      next[last] = next[last - 1] + (next[last - 1] - next[last - 2]) * growth;
      values.swap(next);
    }
  }

  const GridMarket& market_;
  const GridTrade& trade_;
  double width_ = 0;
  int half_ = 0;
  Values prices_;
};

}  // namespace

GridRisk solve_on_grid(const GridMarket& market, const GridTrade& trade) {
  const Grid grid(market, market, trade);
  const auto [down, value, up] = grid.solve(0);
  const double slope = (up - down) / (2 * grid.width());
  const double curvature = (up - 2 * value + down) / (grid.width() * grid.width());
  const auto by = [&](double GridMarket::*number, double step) {
    const auto moved = [&](double side) {
      GridMarket other = market;
      other.*number += side * step;
      return Grid(market, other, trade).solve(0)[1];
    };
    return (moved(1) - moved(-1)) / (2 * step);
  };
  const double first = std::min(trade.dates.front(), market.dividends.empty() ? 1e9 : market.dividends.begin()->first);
  return {value,
          slope / market.spot,
          (curvature - slope) / (market.spot * market.spot),
          by(&GridMarket::vol, 2e-3 * market.vol),
          by(&GridMarket::rate, 1e-4),
          (grid.solve(0.02 * first)[1] - grid.solve(-0.02 * first)[1]) / (0.04 * first)};
}

}  // namespace lockstep::test
