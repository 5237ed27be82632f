// The difference that each Greek is.
#include "engine/greeks/bumps.hpp"

#include <utility>

#include "engine/greeks/bump_sizes.hpp"
#include "engine/greeks/differences.hpp"
#include "engine/greeks/inputs.hpp"
#include "engine/greeks/risk_spots.hpp"
#include "engine/greeks/vol_ladder.hpp"

namespace lockstep {
namespace {

class Bumps {
 public:
  // is_wanted(trade, whether a sweep should give it) says which of the Greeks that the job asks for.
  Bumps(const GreekTrades& greek_trades, std::function<bool(std::size_t, bool)> is_wanted)
      : greek_trades_(greek_trades), book_(greek_trades.book()), is_wanted_(std::move(is_wanted)) {
    for (trade_ = 0; trade_ < greek_trades.size(); ++trade_) plan();
  }

  void run(Runner& runner) { differences_.run(runner); }

 private:
  const BookedTrade& trade() const { return book_.trades[trade_]; }
  u32 in_market(u32 position) const { return assets_[position]; }
  const std::string& name_of(const RiskSpot& spot) const { return (*book_.market.names)[spot.asset]; }
  const AssetData& asset(u32 position) const { return book_.market.assets[in_market(position)]; }

  void start(Greek greek, std::string input) { differences_.start(trade_, greek, std::move(input)); }
  void add(double weight, const std::vector<Move>& moves = {}, const Shift& shift = {}) {
    differences_.add(weight, moves, shift);
  }

  // What a bump of the spots holds as it is.
  enum class Held { nothing, ties, fits };

  void add_spots(double weight, std::initializer_list<std::pair<RiskSpot, double>> sizes, Held held = Held::nothing) {
    const bool splits_ties = held != Held::nothing && trade().payoff.is_at_a_kink;
    const std::string input = std::string(held == Held::fits ? "held_" : "") + (splits_ties ? "tied_spot" : "spot");
    std::vector<Move> moves;
    Shift shift = {.splits_ties = splits_ties, .keeps_fits = held == Held::fits};
    for (const auto& [spot, size] : sizes) {
      moves.push_back({input, name_of(spot), size});
      shift.assets[spot.asset] = [size = size](Asset& quotes) { quotes.spot *= 1 + size; };
      weight *= spot.conversion_growth(size);
    }
    add(weight, moves, shift);
  }

  void add_slope(Move move, bool is_two_sided, const std::function<Shift(double)>& by) {
    const double step = move.size;
    for (const auto& [steps, weight] : slope_points(is_two_sided)) {
      move.size = steps * step;
      steps == 0 ? add(weight / step) : add(weight / step, {move}, by(move.size));
    }
  }

  // plan_scaled(scale, share) adds that share of the Greek, as bumps of so many times the size give it.
  template <class Plan>
  void plan_by_spots(Greek greek, std::string input, bool is_extrapolated, const BumpSizes& sizes,
                     const Plan& plan_scaled) {
    start(greek, std::move(input));
    plan_scaled(1.0, is_extrapolated ? 4.0 / 3 : 1);
    if (is_extrapolated) plan_scaled(2.0, -1.0 / 3);
    if (!sizes.may_be_singular()) return;
    differences_.start_check();
    plan_scaled(0.5, 1.0);
  }

  // Of `factor` times the derivative by a spot. One that only converts the price needs no bump.
  void plan_delta(Greek greek, std::string input, const RiskSpot& spot, const BumpSizes& sizes, double factor = 1) {
    if (!spot.position || factor == 0) {
      start(greek, std::move(input));
      if (factor * spot.power != 0) add(factor * spot.power / spot.spot);
      return;
    }
    const u32 i = *spot.position;
    plan_by_spots(greek, std::move(input), sizes.is_extrapolated(i), sizes, [&](double scale, double share) {
      const double step = scale * sizes.delta(i);
      for (const double side : {1, -1}) {
        add_spots(factor * share * side / (2 * step * spot.spot), {{spot, side * step}},
                  greek == Greek::inputs ? Held::fits : Held::ties);
      }
    });
  }

  void plan_gamma(const RiskSpot& spot, const BumpSizes& sizes) {
    if (!spot.position) return plan_delta(Greek::gamma, name_of(spot), spot, sizes, (spot.power - 1) / spot.spot);
    const u32 i = *spot.position;
    plan_by_spots(Greek::gamma, name_of(spot), sizes.is_extrapolated(i), sizes, [&](double scale, double share) {
      const double step = scale * sizes.gamma(i);
      const double weight = share / (step * spot.spot) / (step * spot.spot);
      add(-2 * weight);
      for (const double side : {1, -1}) add_spots(weight, {{spot, side * step}});
    });
  }

  void plan_cross_gamma(const RiskSpot& a, const RiskSpot& b, const BumpSizes& sizes) {
    const std::string input = name_of(a) + ',' + name_of(b);
    if (!b.position) return plan_delta(Greek::cross_gamma, input, a, sizes, b.power / b.spot);
    if (!a.position) return plan_delta(Greek::cross_gamma, input, b, sizes, a.power / a.spot);
    const bool is_extrapolated = sizes.is_extrapolated(*a.position) && sizes.is_extrapolated(*b.position);
    plan_by_spots(Greek::cross_gamma, input, is_extrapolated, sizes, [&](double scale, double share) {
      const double step_a = scale * sizes.gamma(*a.position);
      const double step_b = scale * sizes.gamma(*b.position);
      const double weight = share / (2 * step_a * a.spot * step_b * b.spot);
      add(2 * weight);
      for (const double side : {1, -1}) {
        add_spots(weight, {{a, side * step_a}, {b, side * step_b}});
        add_spots(-weight, {{a, side * step_a}});
        add_spots(-weight, {{b, side * step_b}});
      }
    });
  }

  const VolLadder& ladder_of(u32 i) {
    return ladders_.try_emplace(in_market(i), asset(i), book_.market.clock).first->second;
  }

  // Adds a valuation in which the vols have moved from one rung up to another.
  void add_vols(double weight, u32 i, std::size_t first, std::size_t end, double move) {
    const VolLadder& ladder = ladder_of(i);
    if (first == end || move == 0) return add(weight);
    const bool moves_all = first == 0 && end == ladder.rungs().size();
    add(weight, {{moves_all ? "vol" : fmt::format("vol {} to {}", first, end), asset(i).name, move}},
        {.assets = {{in_market(i), ladder.shift(first, end, move)}}});
  }

  void plan_vega(u32 i, const BumpSizes& sizes) {
    const VolLadder& ladder = ladder_of(i);
    const double step = sizes.vol(i, ladder.lowest(), ladder.highest());
    start(Greek::vega, asset(i).name);
    for (const auto& [steps, weight] : slope_points(ladder.lowest() > 2 * step))
      add_vols(weight / step, i, 0, ladder.rungs().size(), steps * step);
  }

  // Vega's own bumps are taken one expiry at a time, from the last back, so the parts sum to it. Where calendar
  // arbitrage would do harm, vols fall from the first expiry on, so that no step on the way has more of it than the two
  // ends.
  void plan_vega_by_expiry(u32 i, const BumpSizes& sizes) {
    const VolLadder& ladder = ladder_of(i);
    const double step = sizes.vol(i, ladder.lowest(), ladder.highest());
    const std::size_t all = ladder.rungs().size();
    const std::size_t used = ladder.rungs_used(trade().payoff.last_time());
    for (std::size_t k = 0; k < all; ++k) {
      const std::string& expiry = ladder.rungs()[k].expiry;
      start(Greek::vega_by_expiry, expiry.empty() ? asset(i).name : asset(i).name + ',' + expiry);
      const std::size_t next = k + 1 == used ? all : k + 1;
      for (const auto& [steps, weight] : slope_points(ladder.lowest() > 2 * step)) {
        if (k >= used || steps == 0) continue;
        const bool is_from_last = steps > 0 || !ladder.minds_arbitrage();
        add_vols(weight / step, i, is_from_last ? k : 0, is_from_last ? all : next, steps * step);
        add_vols(-weight / step, i, is_from_last ? next : 0, is_from_last ? all : k, steps * step);
      }
    }
  }

  void plan_rho(u32 currency, const BumpSizes& sizes) {
    const std::string& name = book_.market.currency(currency).name;
    start(Greek::rho, name);
    add_slope({"rate", name, sizes.rate()}, true, std::bind_front(rate_shift, currency));
  }

  // The paths lose time, and what is not paid today earns the short rate.
  void plan_theta() {
    start(Greek::theta, "");
    const double rate = trade().measure.discounting(book_.market).today();
    if (const double carry = trade().payoff.foreign_carry; carry != 0) differences_.add_known(1, carry);
    for (const auto [time, amount] : trade().payoff.owed) differences_.add_known(-rate, is_future(time) ? 0 : amount);
    if (trade().payoff.status != Payoff::Status::simulated) return add(rate);
    for (const double side : {1, -1})
      add(rate / 2 + side / (2 * time_step(trade(), book_.market)), {{"time", "", side}});
    for (u32 i = 0; i < trade().payoff.assets.size(); ++i) {
      if (!asset(i).diffusion->has_particles()) continue;
      // Its leverage must still meet the quotes once time has passed. Particles need a longer move than paths do.
      add_slope({"delay", asset(i).name, particle_delay(trade())}, true, [&](double delay) {
        return Shift{.assets = {{in_market(i), [=](AssetInputs& inputs) { inputs.delay = delay; }}},
                     .keeps_fits = true};
      });
    }
  }

  void plan_bumped_inputs(u32 i) {
    for (const BumpedInput& input : bumped_inputs(asset(i), trade().payoff.last_time())) {
      start(Greek::inputs, input.place);
      add_slope({input.key, asset(i).name, input.step}, input.is_two_sided, [&](double move) {
        return Shift{.assets = {{in_market(i),
                                 [=, key = input.key](Asset& quotes) { model_number(quotes.model, key) += move; }}},
                     .keeps_fits = true};
      });
    }
  }

  void plan() {
    const BumpSizes sizes(trade(), book_.market, greek_trades_.profile_of(trade_));
    assets_ = trade().market_assets();
    const std::vector<RiskSpot> spots = risk_spots(trade(), book_.market);
    const auto wants = [&](Greek greek, bool can_be_swept = true) {
      return book_.wants(greek, trade()) && is_wanted_(trade_, can_be_swept && greek_trades_.is_swept(greek, trade_));
    };
    for (const RiskSpot& spot : spots) {
      if (wants(Greek::delta, spot.can_be_swept())) plan_delta(Greek::delta, name_of(spot), spot, sizes);
    }
    for (std::size_t a = 0; a < spots.size() && wants(Greek::gamma); ++a) plan_gamma(spots[a], sizes);
    for (std::size_t a = 0; a < spots.size() && wants(Greek::cross_gamma); ++a) {
      for (std::size_t b = a + 1; b < spots.size(); ++b) plan_cross_gamma(spots[a], spots[b], sizes);
    }
    for (u32 i = 0; i < assets_.size() && wants(Greek::vega); ++i) plan_vega(i, sizes);
    for (u32 i = 0; i < assets_.size() && wants(Greek::vega_by_expiry); ++i) plan_vega_by_expiry(i, sizes);
    for (const u32 currency : currencies_of(trade(), book_.market)) {
      if (wants(Greek::rho)) plan_rho(currency, sizes);
    }
    if (wants(Greek::theta)) plan_theta();
    if (!wants(Greek::inputs)) return;
    for (const RiskSpot& spot : spots) {
      if (spot.power != 0) plan_delta(Greek::inputs, spot_place(name_of(spot)), spot, sizes);
    }
    const bool has_paths = trade().payoff.status == Payoff::Status::simulated;
    for (u32 i = 0; i < trade().payoff.assets.size() && has_paths; ++i) plan_bumped_inputs(i);
  }

  const GreekTrades& greek_trades_;
  const Book& book_;
  std::function<bool(std::size_t, bool)> is_wanted_;
  std::size_t trade_ = 0;    // that is being planned
  std::vector<u32> assets_;  // its market assets
  Differences differences_{greek_trades_};
  std::map<u32, VolLadder> ladders_;  // by asset
};

}  // namespace

void add_bumped_greeks(const GreekTrades& greek_trades, Runner& runner) {
  Bumps(greek_trades, [](std::size_t, bool is_swept) { return !is_swept; }).run(runner);
}

void bump_in_place_of_sweeps(const GreekTrades& greek_trades, std::span<const std::size_t> trades, Runner& runner) {
  const auto is_missing = [&](std::size_t trade, bool is_swept) {
    return is_swept && std::ranges::binary_search(trades, trade);
  };
  if (!trades.empty()) Bumps(greek_trades, is_missing).run(runner);
}

std::size_t bump_count(const Book& book, const BookedTrade& trade) {
  const std::size_t assets = trade.payoff.assets.size() + trade.measure.drift_pairs.size();
  constexpr std::size_t usual_expiries = 8;
  const auto times = [&](Greek greek, std::size_t count) { return book.wants(greek, trade) ? count : 0; };
  return times(Greek::delta, 2 * assets) + times(Greek::vega, 2 * assets) + times(Greek::rho, 2) +
         times(Greek::theta, 2) + times(Greek::vega_by_expiry, 2 * assets * usual_expiries) +
         std::max(times(Greek::gamma, 2 * assets + 1), times(Greek::cross_gamma, assets * (assets + 1) + 1)) +
         times(Greek::inputs, 3);
}

}  // namespace lockstep
