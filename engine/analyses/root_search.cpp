// Secants until the target lies between two prices, then a scan if that fails, and then TOMS 748.
#include "engine/analyses/root_search.hpp"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <map>

#include "engine/base/place.hpp"
#include "numerics/lane.hpp"

namespace lockstep {
namespace {

// These are in standard errors of the price. It is met within the first. A price may move in small steps, as a barrier
// passes single paths, so a bracket that spans less than the second is narrow enough if it misses by less than the
// third.
constexpr double price_tolerance = 1e-3;
constexpr double narrow_bracket = 0.02;
constexpr double largest_miss = 1;
// The slope is taken over a change of at least the first, and over no more than the second unless the price is linear.
constexpr double least_change = 2;
constexpr double most_change = 100;

constexpr double float_step = 1e-6;  // of the target: in single precision even a certain price moves in steps

constexpr double first_step = 0.05;  // of the term
constexpr int most_secants = 8;
constexpr int most_retreats = 12;  // from a term that the trade cannot have
constexpr std::uintmax_t most_refinements = 60;

class RootSearch {
 public:
  RootSearch(double start, Figure first, double target, const PriceAt& price_at)
      : start_(start), size_(start != 0 ? abs(start) : 1), target_(target), price_at_(price_at), best_(start) {
    prices_[start] = first;
  }

  Root run() {
    if (!try_term(start_ + first_step * size_)) try_term(start_ - first_step * size_);
    for (int i = 0; i < most_secants && !is_met() && (i == 0 || !bracket()) && take_secant(i == 0); ++i) {
    }
    for (const double reach : {0.1, 0.25, 0.5, 0.9, 0.999, 3.0, 30.0, 1000.0}) {
      for (const double side : {1, -1}) {
        if (!is_met() && !bracket()) try_term(start_ + side * reach * size_);
      }
    }
    if (!is_met() && !bracket()) return {std::nullopt, describe_range()};
    if (!is_met()) refine(*bracket());
    if (!is_met() && abs(miss(best_)) > max(largest_miss * error(), float_step * abs(target_)))
      return {std::nullopt, describe_jump(*bracket())};
    const double rate = slope();
    if (rate == 0) return {std::nullopt, "does not change the price"};
    if (is_on_a_plateau()) return {std::nullopt, describe_plateau()};
    return {Figure{best_, error() / abs(rate)}};
  }

 private:
  using Bracket = std::pair<double, double>;

  double miss(double term) const { return prices_.at(term).value - target_; }
  double error() const { return prices_.at(best_).std_error; }
  double rounding() const { return 1e-12 * (abs(target_) + abs(prices_.at(start_).value)); }
  bool is_met() const { return abs(miss(best_)) <= max(price_tolerance * error(), rounding()); }

  bool try_term(double term) {
    if (prices_.contains(term)) return true;
    const std::optional<Figure> price = is_finite(term) ? price_at_(term) : std::nullopt;
    if (!price) return false;
    prices_[term] = *price;
    if (abs(miss(term)) < abs(miss(best_))) best_ = term;
    return true;
  }

  // Two neighbours whose prices lie on either side of the target, as near the start as may be.
  std::optional<Bracket> bracket() const {
    std::optional<Bracket> found;
    const auto distance = [&](Bracket ends) { return min(abs(ends.first - start_), abs(ends.second - start_)); };
    for (auto low = prices_.begin(), high = std::next(low); high != prices_.end(); low = high++) {
      const Bracket ends = {low->first, high->first};
      if ((miss(ends.first) < 0) != (miss(ends.second) < 0) && (!found || distance(ends) < distance(*found)))
        found = ends;
    }
    return found;
  }

  // The term nearest to the best whose price differs from that one's by more than `change`.
  std::optional<double> neighbour(double change) const {
    std::optional<double> found;
    for (const auto& [term, price] : prices_) {
      const bool is_nearer = !found || abs(term - best_) < abs(*found - best_);
      if (is_nearer && abs(miss(term) - miss(best_)) > max(change, rounding())) found = term;
    }
    return found;
  }

  double slope_to(double term) const { return (miss(term) - miss(best_)) / (term - best_); }

  // Returns whether it came closer. Only the first may go far, since only a straight line would be right there.
  bool take_secant(bool is_first) {
    const std::optional<double> other = neighbour(0);
    if (!other) return false;
    const double before = best_;
    const double reach = is_first ? infinity() : 4 * (prices_.rbegin()->first - prices_.begin()->first);
    double step = std::clamp(-miss(best_) / slope_to(*other), -reach, reach);
    for (int i = 0; i < most_retreats && !try_term(before + step); ++i) step /= 2;
    return best_ != before;
  }

  void refine(Bracket ends) {
    const double mean_slope = abs((miss(ends.second) - miss(ends.first)) / (ends.second - ends.first));
    // It stops at a miss of 0.
    const auto miss_at = [&](double term) { return try_term(term) && !is_met() ? miss(term) : 0; };
    const auto is_narrow = [&](double low, double high) {
      return (high - low) * mean_slope <= narrow_bracket * error() && abs(miss(best_)) <= largest_miss * error();
    };
    const auto is_done = [&](double low, double high) {
      return is_narrow(low, high) || high - low <= 1e-12 * abs(high);
    };
    std::uintmax_t prices = most_refinements;
    boost::math::tools::toms748_solve(miss_at, ends.first, ends.second, miss(ends.first), miss(ends.second), is_done,
                                      prices);
  }

  double slope() {
    std::optional<double> other = neighbour(least_change * error());
    if (!other) other = neighbour(0);
    if (!other) return 0;
    const double change = abs(miss(*other) - miss(best_));
    if (prices_.size() <= 3 || error() == 0 || change <= most_change * error()) return slope_to(*other);
    const double best = best_;
    const double nearer = best + (*other - best) * (sqrt(least_change * most_change) * error() / change);
    const bool differs = try_term(nearer) && miss(nearer) != miss(best);
    best_ = best;
    return slope_to(differs ? nearer : *other);
  }

  // As where no path pays. A price that is always certain, and is met at the third trial, is taken for a line.
  bool is_on_a_plateau() {
    if (error() != 0 || (prices_.size() == 3 && prices_.at(start_).std_error == 0)) return false;
    const double best = best_;
    const double beyond = best + std::copysign(first_step * size_, best - *neighbour(0));
    const bool is_flat = try_term(beyond) && miss(beyond) == miss(best);
    best_ = best;
    return is_flat;
  }

  std::string describe_plateau() const {
    return fmt::format("has no single solution: the price is {} at {:.6g}, and beyond it too", shown(target_), best_);
  }

  std::string describe_range() const {
    const auto [lowest, highest] =
        std::ranges::minmax_element(prices_, {}, [](const auto& tried) { return tried.second.value; });
    return fmt::format(
        "has no solution: from {:.6g} to {:.6g}, the prices tried run from {:.6g} to {:.6g}, and never reach {}",
        prices_.begin()->first, prices_.rbegin()->first, lowest->second.value, highest->second.value, shown(target_));
  }

  std::string describe_jump(Bracket ends) const {
    return fmt::format("has no solution: near {:.6g} the price jumps from {:.6g} to {:.6g}, past {}", ends.first,
                       prices_.at(ends.first).value, prices_.at(ends.second).value, shown(target_));
  }

  double start_, size_, target_;
  const PriceAt& price_at_;
  std::map<double, Figure> prices_;  // by term
  double best_;
};

}  // namespace

Root find_root(double start, Figure first, double target, const PriceAt& price_at) {
  return RootSearch(start, first, target, price_at).run();
}

}  // namespace lockstep
