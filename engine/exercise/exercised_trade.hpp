// A trade with a right, as the programs that train and follow its rule start from it.
#pragma once

#include "engine/exercise/vanilla_features.hpp"

namespace lockstep {

// A copy of a booked trade, for programs of its own. What is laid out from it lives no longer than it does.
struct ExercisedTrade {
  ExercisedTrade(const BookedTrade& given, const MarketData& market, const MarketData* rule_market = nullptr);
  ExercisedTrade(const ExercisedTrade&) = delete;
  ExercisedTrade& operator=(const ExercisedTrade&) = delete;

  // A call or a put needs none of its booked program, and any other right goes on from that.
  PayoffBuilder builder();

  // Of the right's party, as that sees it; minus infinity if there is none.
  double best_offer_today() const;
  bool decides_today() const;

  Pool pool;
  BookedTrade trade;
  const Payoff booked;
  const ExerciseRight& right;
  TradeUnderlying underlying;
  TradeMarket view;
  std::unique_ptr<const Features> features;
  const VanillaFeatures* vanilla = nullptr;  // the same, for a call or a put
};

bool exercises_early(const Rule& rule);  // on some path, after today

// Of a trade that its rule ends today.
inline double exercised_value(const ExerciseRight& right, const Rule& rule) {
  return right.value_today(*rule.continuation_today);
}

}  // namespace lockstep
