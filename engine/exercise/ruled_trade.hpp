// A trade that may be exercised, with its rule frozen into its payoff program.
#pragma once

#include "engine/exercise/exercised_trade.hpp"
#include "engine/plan/run_options.hpp"

namespace lockstep {

// Exercise today is left to the caller.
class RuledTrade : public ExercisedTrade {
 public:
  enum class Purpose {
    price,
    watch,   // the same, and the event on the exercise dates has the outputs below
    outer,   // likewise, but its states go on as if it were never exercised
    nested,  // the value less the European's at the same time, where that is exact
  };

  // The amounts are the whole trade's present values. `wants` is the rule's answer, whether or not the path has stopped
  // already. A boundary gives no value of holding on.
  enum Output : u32 {
    offer,  // to the right's party
    is_open,
    holding,
    exact_european,
    wants,
    stopped_value,  // if it does
  };

  RuledTrade(const BookedTrade& given, const MarketData& market, const Rule& rule, Purpose purpose,
             const RunOptions& options = {});

 private:
  struct Verdict {
    Expr wants, value;
  };

  Verdict decide(Moment& now) const;
  void follow_vanilla(const MarketData& market, const RunOptions& options);
  void follow_any(const RunOptions& options);

  const Rule& rule_;
  Purpose purpose_;
};

}  // namespace lockstep
