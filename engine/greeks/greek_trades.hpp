// Trades whose Greeks are wanted, made ready for being valued again and again.
#pragma once

#include <deque>

#include "engine/book/shift.hpp"
#include "engine/greeks/linear_combination.hpp"
#include "engine/greeks/payoff_profile.hpp"
#include "engine/run/runner.hpp"

namespace lockstep {

// What `inputs` has found of one unit of a trade with its assets' fits held: see fit_risk.hpp.
struct InputPartials {
  using ByPlace = std::vector<std::pair<std::string, LinearCombination>>;

  ByPlace by_place;
  std::map<u32, std::vector<LinearCombination>> by_knots;  // by asset: see TableAdjoints
  bool is_whole = true;                                    // none has failed
};

// A trade whose rule has noise is several of these, one for each replica: see rule_noise.hpp.
class GreekTrades {
 public:
  // `rows` has the row of each of the valuation's trades that is taken.
  GreekTrades(const Valuation& priced, std::span<const std::size_t> trades, std::span<Row* const> rows, Runner& runner);

  // On the same market, with the paths that were priced, in double precision, and with no control, tolerance or upper
  // bound.
  const Book& book() const { return *book_; }
  std::size_t size() const { return greek_trades_.size(); }
  const PayoffProfile& profile_of(std::size_t trade) const { return greek_trades_[trade].profile; }
  const Rule* rule_of(std::size_t trade) const { return greek_trades_[trade].rule.get(); }
  const std::string& fault_of(std::size_t trade) const { return greek_trades_[trade].fault; }
  Row& row_of(std::size_t trade) const { return *greek_trades_[trade].row; }
  // Null unless it wants `inputs` and has a fitted asset. Those then go here, and not to its row.
  InputPartials* partials_of(std::size_t trade) const { return greek_trades_[trade].partials.get(); }

  bool wants_inputs(std::size_t trade) const { return book_->wants(Greek::inputs, book_->trades[trade]); }
  bool is_swept(Greek greek, std::size_t trade) const;  // whether a delta, vega or rho is wanted, and from the sweep
  bool has_sweep(std::size_t trade) const;

  // With payoffs that are smoothed to suit that kind of run. One with a right waits for its rule: see RunOptions.
  std::unique_ptr<Book> shifted(std::span<const std::size_t> trades, const Shift& shift, RunKey::Kind kind) const;

  RunOptions options(std::size_t trade, RunKey::Kind kind) const;

  // Of a book from `shifted`. Its trades keep their exercise rules.
  Valuation valuation(const Book& book, std::span<const std::size_t> trades, RunKey::Kind kind,
                      std::vector<Move> moves = {}) const;

  // Once every Greek has been added.
  void finish();

 private:
  struct GreekTrade {
    std::size_t ordinal;  // of its trade, among those that were given
    Row* row;
    std::shared_ptr<const Rule> rule;
    PayoffProfile profile = {};
    std::string fault = {};  // why it has no rule
    bool sweeps_first_order = false;
    std::unique_ptr<InputPartials> partials = {};
  };

  struct Replicated {
    Row* row;
    std::vector<Row> replicas;
  };

  void find_missing_rules(Runner& runner);

  std::optional<std::size_t> scenario_;
  std::size_t first_trade_;
  std::vector<GreekTrade> greek_trades_;
  std::deque<Replicated> replicated_;
  std::unique_ptr<Book> book_;
};

// So that it runs exactly the paths that a valuation of it has run.
void fix_paths(Sampling& sampling, const TradeValue& trade_value);

// That, in double precision, with no control or upper bound, and exercised today if it was then.
void make_plain(BookedTrade& trade, const TradeValue& trade_value);

}  // namespace lockstep
