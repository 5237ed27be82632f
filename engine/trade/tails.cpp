// Works the payoff out on a few paths that lie far out, and reads its growth from those.
#include "engine/trade/tails.hpp"

#include <cmath>
#include <utility>

#include "engine/market/short_rate.hpp"
#include "engine/program/rewriting.hpp"
#include "engine/trade/time_grid.hpp"
#include "models/common/correlation.hpp"

namespace lockstep {
namespace {

using Powers = Tails::Powers;

constexpr double heavy_variance = 4;
constexpr double largest_variance = 400;       // past it, a tilted path's weight would overflow
constexpr std::size_t most_tilt_terms = 1024;  // directions times assets

// The share of its offset that a probing path has at each time.
using Shape = std::function<double(double time)>;

double level_shape(double /*time*/) { return 1; }

// Of the payoff's future, where each asset lies so far from its forward, in the log.
double value_at(const BookedTrade& trade, const MarketData& market, const std::vector<double>& offsets,
                const Shape& shape) {
  const Payoff& payoff = trade.payoff;
  std::vector<double> states = *payoff.states;
  std::vector<double> results;
  const Curve discounting = trade.measure.discounting(market);
  const auto run = [&](const Event& event, std::size_t occurrence) {
    const double time = (*event.times)[occurrence];
    const auto input = [&](Op op, u32 which) -> double {
      if (op == Op::literal || op == Op::draw) return op == Op::literal ? literal_value(which) : 0;
      if (op == Op::constant || op == Op::state) return op == Op::state ? states[which] : (*event.constants)[which];
      if (op == Op::column) return event.columns[which].at(occurrence, time, time, discounting);
      if (op == Op::model_state) return 0;
      const AssetData& asset = market.assets[payoff.assets[which]];
      const double log_return = asset.forward_growth(0, time) + offsets[which] * shape(time);
      switch (op) {
        case Op::spot:
        case Op::current_spot: return asset.spot;
        case Op::log_spot: return log(asset.spot);
        case Op::growth: return exp(log_return);
        case Op::log_return:
        case Op::bridge_end: return log_return;
        case Op::bridge_start: return min(offsets[which] * shape(0), 0.0);
        case Op::bridge_variance: return 1e-6;
        default: return 0;
      }
    };
    results.clear();
    for (const auto& [op, operands, stores] : event.code->instructions) {
      const auto operand = [&, &at = operands, count = operand_count(op)](int k) {
        return k < count ? results[at[k]] : 0;
      };
      results.push_back(operand_count(op) == 0 ? input(op, operands[0])
                                               : compute(op, operand(0), operand(1), operand(2)));
      if (stores != Instruction::none) states[stores] = results.back();
    }
  };
  std::vector<std::tuple<double, std::size_t, std::size_t>> occurrences;
  for (std::size_t which = 0; which < payoff.events.size(); ++which) {
    const Event& event = payoff.events[which];
    for (std::size_t i = event.first; i < event.times->size(); ++i)
      occurrences.emplace_back((*event.times)[i], which, i);
  }
  std::ranges::sort(occurrences);
  for (const auto& [time, which, occurrence] : occurrences) run(payoff.events[which], occurrence);
  run(payoff.settlement, 0);
  return abs(results[payoff.settlement.code->value]);
}

// Whether it may grow faster than the prices do.
bool is_nonlinear(const Payoff& payoff) {
  if (!payoff.is_scripted) return false;
  const std::vector<std::vector<bool>> moves = moving_instructions(payoff);
  for (std::size_t which = 0; which < moves.size(); ++which) {
    for (const auto& [op, operands, stores] : event_of(payoff, which).code->instructions) {
      const bool multiplies = (op == Op::multiply || op == Op::fma) && moves[which][operands[0]];
      if ((op == Op::exp && moves[which][operands[0]]) ||
          ((multiplies || op == Op::divide) && moves[which][operands[1]]))
        return true;
    }
  }
  return false;
}

struct TailVariance {
  double diffusion, jumps;
};

TailVariance tail_variance(const BookedTrade& trade, const MarketData& market, const Powers& powers, double start,
                           double end) {
  std::vector<double> exposures(powers.size());
  double jumped = 0;
  for (std::size_t i = 0; i < powers.size(); ++i) {
    if (powers[i] == 0) continue;
    const AssetData& asset = market.assets[trade.payoff.assets[i]];
    exposures[i] = std::copysign(sqrt(min(asset.diffusion->tail_variance(powers[i], start, end), 1e6)), powers[i]);
    if (asset.jumps) jumped += jump_tail_variance(*asset.jumps, powers[i], end - start);
  }
  const double deviation = deviation_of_sum(exposures, *trade.correlation);
  return {deviation * deviation, jumped};
}

// Whether more than 2.5% of the value lies beyond the furthest of the paths.
bool is_out_of_reach(double variance, u64 paths) {
  return variance > heavy_variance && sqrt(variance) > -normal_quantile(1 / static_cast<double>(paths)) - 1.96;
}

// A tilt is added to the log of a price, so that must move by independent steps. The chances of an exercise or a call
// would be those of the tilted paths.
bool can_tilt(const BookedTrade& trade, const MarketData& market) {
  const Payoff& payoff = trade.payoff;
  const auto is_lognormal = [&](u32 asset) { return market.assets[asset].is_lognormal(); };
  return !payoff.right && !payoff.outcome && !trade.measure.is_linked &&
         std::ranges::all_of(payoff.assets, is_lognormal) && TimeGrid(trade, market).is_knots_alone();
}

class TailSearch {
 public:
  TailSearch(const BookedTrade& trade, const MarketData& market)
      : trade_(trade), market_(market), size_(trade.payoff.assets.size()), end_(trade.payoff.last_time()) {}

  std::vector<Powers> run() {
    // A discount or an inverse grows as its asset falls.
    const bool has_products = trade_.measure.is_linked || !trade_.level.is_plain();
    bool has_any_weight = false;
    for (std::size_t i = 0; i < size_ && has_products; ++i) has_any_weight = has_any_weight || is_heavy(along(i, 1));
    const bool may_be_steeper = is_nonlinear(trade_.payoff) || has_any_weight;
    bool has_heavy_asset = false;
    bool grows_alone = false;
    for (std::size_t i = 0; i < size_; ++i) {
      const bool is_heavy_asset = is_heavy(along(i, 1));
      if (!may_be_steeper && !is_heavy_asset) continue;
      has_heavy_asset = true;
      for (const double side : {1, -1}) {
        if (side > 0 || may_be_steeper) grows_alone = look_along(i, side, may_be_steeper) || grows_alone;
      }
      // No probe finds every condition that a script may put on its growth, and a tilt that is not needed costs little.
      if (is_heavy_asset && trade_.payoff.is_scripted && can_tilt(trade_, market_)) add(along(i, 1));
    }
    // A worst-of grows only if all its assets do.
    if (size_ > 1 && has_heavy_asset && !grows_alone) {
      const std::vector<double> far(size_, far_out(0));
      add(Powers(size_, rounded(slope(far, std::vector(size_, 1.0), level_shape)) / static_cast<double>(size_)));
    }
    return std::move(found_);
  }

 private:
  static double rounded(double power) { return std::round(4 * power) / 4; }

  std::vector<double> along(std::size_t asset, double size) const {
    std::vector<double> offsets(size_);
    offsets[asset] = size;
    return offsets;
  }

  double far_out(std::size_t asset) const {
    const double variance = market_.assets[trade_.payoff.assets[asset]].total_variance(end_);
    return std::clamp(12 * sqrt(variance) + 2 * variance, 4.0, 60.0);
  }

  bool is_heavy(const Powers& powers) const {
    const auto [diffusion, jumps] = tail_variance(trade_, market_, powers, 0, end_);
    return diffusion + jumps > heavy_variance;
  }

  void add(Powers powers) {
    if (is_heavy(powers) && std::ranges::find(found_, powers) == found_.end()) found_.push_back(std::move(powers));
  }

  // Of the log of the value, along `direction`. It is 0 where there is no value.
  double slope(std::vector<double> offsets, const std::vector<double>& direction, const Shape& shape) const {
    const double before = value_at(trade_, market_, offsets, shape);
    for (std::size_t i = 0; i < size_; ++i) offsets[i] += direction[i];
    const double found = log(value_at(trade_, market_, offsets, shape) / before);
    return is_finite(found) ? found : 0;
  }

  // A cap that lies past what most runs reach bounds nothing in practice.
  bool grows_below_a_cap(std::size_t asset, double side) const {
    const double variance = market_.assets[trade_.payoff.assets[asset]].total_variance(end_);
    return slope(along(asset, side * 3.5 * sqrt(variance) - variance / 2), along(asset, side), level_shape) > 0.75;
  }

  // On paths that turn: a floating strike grows with a price that then falls, and a knock-in with one that first did.
  double growth_with_a_turn(std::size_t asset, double side) const {
    double first = end_;
    for (const Event& event : trade_.payoff.events) first = min(first, (*event.times)[event.first]);
    double growth = 0;
    for (const double turn : {first, end_ / 2, end_ - instant}) {
      for (const double before : {1, -1}) {
        const Shape shape = [=, this](double time) {
          return is_before(turn, time) || !is_before(time, end_) ? -before : before;
        };
        growth = max(growth, slope(along(asset, side * far_out(asset)), along(asset, side), shape));
      }
    }
    return min(growth, 1.0);
  }

  // Returns whether the payoff grows that way.
  bool look_along(std::size_t asset, double side, bool may_be_product) {
    const std::vector<double> far = along(asset, side * far_out(asset));
    // A log, or its square, has a slope too, which fades as it goes.
    const auto is_growth = [&](double power) { return power * far_out(asset) >= 3; };
    double growth = rounded(slope(far, along(asset, side), level_shape));
    // A return from one future date to another does not see a move of all its prices, and has a share of the variance.
    if (growth <= 0)
      growth = rounded(sqrt(max(slope(far, along(asset, side), [&](double time) { return time / end_; }), 0.0)));
    if (!is_growth(growth) && side > 0 && is_heavy(along(asset, 1))) growth = rounded(growth_with_a_turn(asset, side));
    if (!is_growth(growth)) {
      const bool grows = is_heavy(along(asset, side)) && grows_below_a_cap(asset, side);
      if (grows) add(along(asset, side));
      return grows;
    }
    Powers powers = along(asset, side * growth);
    for (std::size_t other = 0; other < size_ && may_be_product; ++other) {
      if (other == asset) continue;
      std::vector<double> both = far;
      both[other] = far_out(asset) / (4 * growth + 4);
      powers[other] = rounded(slope(both, along(other, 1), level_shape));
    }
    add(std::move(powers));
    return true;
  }

  const BookedTrade& trade_;
  const MarketData& market_;
  std::size_t size_;
  double end_;
  std::vector<Powers> found_;
};

// On a path that swings at random between two prices, a variance swap goes with the square of the swing's log, and a
// vol swap with its first power. What goes with the prices themselves grows much faster, and is TailSearch's.
double realised_variance_tail(const BookedTrade& trade, const MarketData& market) {
  constexpr double highest_power = 2;  // of the variance
  const Shape swings = [](double time) { return std::fmod(time * 1e7 * sqrt(2.0), 2.0) < 1 ? 1 : -1; };
  double heaviest = 0;
  for (std::size_t i = 0; i < trade.payoff.assets.size(); ++i) {
    const double tail =
        market.assets[trade.payoff.assets[i]].diffusion->realised_variance_tail(trade.payoff.last_time());
    if (highest_power * highest_power * tail <= heavy_variance) continue;
    const auto value = [&](double swing) {
      std::vector<double> offsets(trade.payoff.assets.size());
      offsets[i] = swing;
      return value_at(trade, market, offsets, swings);
    };
    const double power = std::round(4 * log(value(40) / value(20)) / log(4.0)) / 4;
    if (power > 0 && power <= highest_power) heaviest = max(heaviest, power * power * tail);
  }
  return heaviest;
}

double bond_tail(const BookedTrade& trade, const MarketData& market) {
  double heaviest = 0;
  for (const u32 rate : std::span(trade.payoff.assets).last(trade.measure.rates)) {
    const HullWhiteModel& model = rate_model_of(market.assets[rate]);
    for (const Event& event : trade.payoff.events) {
      for (const Column& column : event.columns) {
        if (column.kind != Column::Kind::bond_exposure || column.reversion != model.reversion()) continue;
        if (model.bond_variance(event.times->back(), std::ranges::max(*column.values)) <= heavy_variance) continue;
        for (std::size_t i = event.first; i < event.times->size(); ++i)
          heaviest = max(heaviest, model.bond_variance((*event.times)[i], (*column.values)[i]));
      }
    }
  }
  return heaviest;
}

std::string rare_paths_fault(const char* what_grows, double variance, bool is_within_reach) {
  return fmt::format(
      "cannot be estimated: the payoff grows with {} whose log has a tail like that of a variance of {}, so its value "
      "lies in paths too rare to draw{}",
      what_grows, variance < 1e5 ? fmt::format("{:.3g}", variance) : "infinity",
      is_within_reach ? "; more paths may reach them" : "");
}

// The times at which a call's boundary stops all paths above a level that many of them reach, and then the expiry.
std::vector<double> stops_of(const BookedTrade& trade, const MarketData& market, const Rule* rule) {
  std::vector<double> stops;
  if (const BoundaryRule* boundary = rule != nullptr ? rule->boundary() : nullptr) {
    const std::vector<double>& dates = *trade.payoff.right->dates;
    const double level = *trade.level.scale(trade.level.parts[0], market.assets[trade.payoff.assets[0]].spot).number();
    const double highest = log(level * max(static_cast<double>(trade.sampling.paths()) / 1000, 10.0));
    const std::size_t vol = boundary->vols.size() / 2;
    for (std::size_t i = 0; i + 1 < dates.size(); ++i) {
      if (boundary->highest[vol][i] == infinity() && boundary->lowest[vol][i] < highest) stops.push_back(dates[i]);
    }
  }
  stops.push_back(trade.payoff.last_time());
  return stops;
}

}  // namespace

Tails find_tails(const BookedTrade& trade, const MarketData& market) {
  Tails tails = {.heavy = TailSearch(trade, market).run(),
                 .of_realised_variance = realised_variance_tail(trade, market),
                 .of_bonds = bond_tail(trade, market)};
  tails.is_tilted = !tails.heavy.empty() && tails.heavy.size() * trade.payoff.assets.size() <= most_tilt_terms &&
                    can_tilt(trade, market);
  return tails;
}

std::string tail_fault(const BookedTrade& trade, const MarketData& market, const Rule* rule) {
  for (const Powers& powers : trade.tails.heavy) {
    double start = 0;
    for (const double stop : stops_of(trade, market, rule)) {
      const auto [diffusion, jumps] = tail_variance(trade, market, powers, std::exchange(start, stop), stop);
      const double untilted = jumps + (trade.tails.is_tilted ? 0 : diffusion);
      if (diffusion <= largest_variance && !is_out_of_reach(untilted, trade.sampling.paths())) continue;
      return rare_paths_fault("prices", diffusion + jumps,
                              diffusion <= largest_variance && !is_out_of_reach(untilted, limits::paths));
    }
  }
  for (const auto& [what_grows, variance] : {std::pair("a realised variance", trade.tails.of_realised_variance),
                                             std::pair("a bond", trade.tails.of_bonds)}) {
    if (is_out_of_reach(variance, trade.sampling.paths()))
      return rare_paths_fault(what_grows, variance, !is_out_of_reach(variance, limits::paths));
  }
  return "";
}

double value_past_forwards(const BookedTrade& trade, const MarketData& market) {
  double largest = 0;
  for (const Powers& powers : trade.tails.heavy) {
    std::vector<double> offsets;
    offsets.reserve(powers.size());
    for (const double power : powers) offsets.push_back(power > 0 ? 2 : (power < 0 ? -2 : 0));
    const double value = value_at(trade, market, offsets, level_shape);
    if (is_finite(value)) largest = max(largest, value);
  }
  return largest;
}

}  // namespace lockstep
