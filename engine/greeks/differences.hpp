// Greeks as weighted sums of values on shifted markets, which all trades share.
#pragma once

#include "engine/greeks/greek_trades.hpp"
#include "engine/greeks/linear_combination.hpp"

namespace lockstep {

struct Difference {
  LinearCombination sum = {};
  double size = 0;  // of its terms, which bounds its rounding
};

class Differences {
 public:
  explicit Differences(const GreekTrades& greek_trades) : greek_trades_(greek_trades) {}

  // Terms then go to this Greek. Trades come in order.
  void start(std::size_t trade, Greek greek, std::string input) { wanted_.push_back({trade, greek, std::move(input)}); }
  // They then go to the same Greek at half the bump, which shows whether it exists.
  void start_check() { wanted_.back().differences.emplace_back(); }

  void add(double weight, const std::vector<Move>& moves, const Shift& shift);  // of its trade's value on that market
  void add_known(double weight, double amount) { wanted_.back().differences.back().sum.add(weight, amount, 0, {}); }

  void run(Runner& runner);  // and adds the Greeks to their rows

 private:
  struct Wanted {
    std::size_t trade;
    Greek greek;
    std::string input;
    std::vector<Difference> differences = {{}};  // and then any check
    std::string fault = {};
  };

  struct Term {
    std::size_t position, wanted, difference;
    double weight;
  };

  // One shifted market, and the trades that are valued on it.
  struct Variant {
    std::vector<Move> moves;
    Shift shift;
    std::vector<std::size_t> trades = {};
    std::vector<Term> terms = {};
  };

  Valuation valuation_of(const Variant& variant, const Book& book) const;
  void add_terms(const Variant& variant, const Valuation& valuation);
  void add_to_row(const Wanted& wanted) const;

  const GreekTrades& greek_trades_;
  std::vector<Wanted> wanted_;
  std::map<std::vector<Move>, Variant> variants_;
};

}  // namespace lockstep
