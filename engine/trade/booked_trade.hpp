// One trade as the engine holds it: checked, and compiled into a payoff program.
#pragma once

#include "engine/market/market_data.hpp"
#include "engine/program/level.hpp"
#include "engine/program/seasoning.hpp"
#include "engine/trade/landmarks.hpp"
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
};

// For step_bias, a trade runs twice on the same Brownian paths.
enum class StepForm {
  usual,
  halved,
  paired,  // its usual steps, each on the normals of two halves
};

// What a trade keeps from its first booking when it is booked again on a shifted market.
struct KeptChoices {
  const MarketData* grid_market = nullptr;  // that decides its steps, so that it keeps its draws
  TieWidths ties = {};
  bool has_tails = false;                       // they are given and not looked for, for the same reason
  std::optional<std::size_t> offer_taken = {};  // today, by its rule: see ExerciseRight::today

  // For each event, whether its prices are random, and so compared as logs. Smoothing needs the same code on each
  // market.
  std::vector<bool> random_events = {};
};

struct BookedTrade {
  std::string id;
  double quantity = 1;
  Sampling sampling = {};
  Level level;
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
  Landmarks* landmarks = nullptr;  // if they are wanted, where its instrument is to record them

  // Its id, unless that only counts its position.
  std::string given_id() const { return id == std::to_string(position + 1) ? "" : id; }
  Fault fault(std::string cause) const { return {trade_place(position), std::move(cause), location, given_id()}; }
};

inline bool has_fit(const BookedTrade& trade, const MarketData& market) {
  return std::ranges::any_of(trade.payoff.assets, [&](u32 asset) { return market.assets[asset].fit != nullptr; });
}

// It is then compiled again once an engine has fitted its assets.
inline bool awaits_fit(const BookedTrade& trade, const MarketData& market) {
  return std::ranges::any_of(trade.payoff.assets, [&](u32 asset) { return market.assets[asset].awaits_fit(); });
}

// Notes the last time at which it simulates each of its assets, where that is later than the one there.
inline void note_horizons(const BookedTrade& trade, std::map<u32, double>& horizons) {
  if (!trade.faults.empty() || trade.payoff.status == Payoff::Status::expired) return;
  const double end = trade.payoff.status == Payoff::Status::simulated ? trade.payoff.last_time() : 0;
  for (const u32 asset : trade.payoff.assets) horizons[asset] = max(horizons[asset], end);
}

}  // namespace lockstep
