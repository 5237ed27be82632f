// One trade as the engine holds it: checked, and compiled into a payoff program.
#pragma once

#include "engine/base/positions.hpp"
#include "engine/market/market_data.hpp"
#include "engine/program/level.hpp"
#include "engine/program/seasoning.hpp"
#include "engine/trade/landmarks.hpp"
#include "engine/trade/measure.hpp"
#include "engine/trade/replication.hpp"
#include "engine/trade/sampling.hpp"
#include "lockstep/results.hpp"

namespace lockstep {

inline constexpr const char* memory_fault = "it ran out of memory";

inline std::string trade_place(std::size_t index) { return fmt::format("instruments[{}]", index); }

// How fast a payoff grows with the prices, where that puts its value in rare paths. See engine/trade/tails.hpp.
struct Tails {
  using Powers = std::vector<double>;  // one for each of the trade's assets
  std::vector<Powers> heavy = {};      // the products of powers that it grows like
  bool is_tilted = false;              // its paths are drawn towards those
  double of_realised_variance = 0;     // if it grows with that, the variance of a lognormal with as heavy a tail
  double of_bonds = 0;                 // likewise of the zero bonds that it reads
};

// For step_bias, a trade runs twice on the same Brownian paths.
enum class StepForm {
  usual,
  halved,
  paired,  // its usual steps, each on the normals of two halves
};

// The steps that are left of a trade's once time has passed: see TimeGrid.
struct KeptSteps {
  Series knots = nullptr, steps = nullptr;
  std::size_t passed = 0;
  bool has_pairs = false;
};

// What a trade keeps from its first booking when it is booked again on a shifted market.
struct KeptChoices {
  const MarketData* grid_market = nullptr;  // that decides its steps, so that it keeps its draws
  KeptSteps steps = {};                     // in place of that
  TieWidths ties = {};
  bool has_tails = false;                       // they are given and not looked for, for the same reason
  std::optional<std::size_t> offer_taken = {};  // today, by its rule: see ExerciseRight::today

  // For each event, whether its prices are random, and so compared as logs. Smoothing needs the same code on each
  // market.
  std::vector<bool> random_events = {};
};

// From a trade's currency to that of the results, at today's spots.
struct Reporting {
  struct Leg : FxLeg {
    double spot;
  };

  std::string currency = {};  // the name of the first, if it has one
  std::vector<Leg> legs = {};

  double fx_rate() const {
    double rate = 1;
    for (const Leg& leg : legs) rate = leg.is_inverse ? rate / leg.spot : rate * leg.spot;
    return rate;
  }
  // Of a pair's spot in that rate: 1, -1 or 0.
  double power_of(u32 pair) const {
    const auto found = std::ranges::find(legs, pair, &FxLeg::pair);
    return found != legs.end() ? found->power() : 0;
  }
};

struct BookedTrade {
  std::string id;
  double quantity = 1;
  Sampling sampling = {};
  Level level;
  Measure measure;
  Reporting reporting;
  Payoff payoff;
  Tails tails;
  Series correlation = nullptr;  // the factor of its assets, if it is simulated
  Location location;
  std::vector<Fault> faults;  // with any, the payoff means nothing
  std::vector<std::string> warnings;
  std::size_t position = 0;           // in the job
  u32 replica = 0;                    // see engine/greeks/rule_noise.hpp
  double rounding = 0;                // in single precision, a bound on the bias of one unit's price
  std::optional<Figure> solved = {};  // with `solve`, the term that it is booked with; at first, the given one
  KeptChoices kept = {};
  StepForm step_form = StepForm::usual;
  Landmarks* landmarks = nullptr;                 // if they are wanted, where its instrument is to record them
  std::shared_ptr<Replication> replication = {};  // if its exposure is wanted; each compiling makes a new one

  // From the value of one unit in its own currency to the row's.
  double scale() const { return quantity * reporting.fx_rate(); }

  std::span<const u32> observed_assets() const { return std::span(payoff.assets).first(measure.observed); }
  // All whose data its paths need: its payoff's, and then its drift pairs.
  std::vector<u32> market_assets() const {
    std::vector<u32> all = payoff.assets;
    all.insert(all.end(), measure.drift_pairs.begin(), measure.drift_pairs.end());
    return all;
  }

  // Its id, unless that only counts its position.
  std::string given_id() const { return id == std::to_string(position + 1) ? "" : id; }
  Fault fault(std::string cause) const { return {trade_place(position), std::move(cause), location, given_id()}; }
  // Where there is no text to find their places in.
  void take_faults(const Faults& found) {
    faults = found.list();
    for (Fault& own : faults) std::tie(own.location, own.id) = std::pair(location, given_id());
  }
};

// That of the payments and those of some assets, in order.
inline std::vector<u32> currencies_of(u32 currency, std::span<const u32> assets, const MarketData& market) {
  std::vector<u32> all = {currency};
  if (market.currencies->size() == 1) return all;
  for (const u32 asset : assets) {
    all.push_back(market.assets[asset].currency);
    if (const std::optional<u32>& base = market.assets[asset].base) all.push_back(*base);
  }
  sort_distinct(all);
  return all;
}

// Those whose curves its value may depend on. A pair's curves move its vol if that is fitted.
inline std::vector<u32> currencies_of(const BookedTrade& trade, const MarketData& market) {
  return currencies_of(trade.measure.currency, trade.market_assets(), market);
}

inline bool has_fit(const BookedTrade& trade, const MarketData& market) {
  return std::ranges::any_of(trade.market_assets(), [&](u32 asset) { return market.assets[asset].fit != nullptr; });
}

// It is then compiled again once an engine has fitted its assets.
inline bool awaits_fit(const BookedTrade& trade, const MarketData& market) {
  return std::ranges::any_of(trade.market_assets(), [&](u32 asset) { return market.assets[asset].awaits_fit(); });
}

// Notes the last time at which it simulates each of its assets, where that is later than the one there.
inline void note_horizons(const BookedTrade& trade, std::map<u32, double>& horizons) {
  if (!trade.faults.empty() || trade.payoff.status == Payoff::Status::expired) return;
  const double end = trade.payoff.status == Payoff::Status::simulated ? trade.payoff.last_time() : 0;
  for (const u32 asset : trade.market_assets()) horizons[asset] = max(horizons[asset], end);
}

}  // namespace lockstep
