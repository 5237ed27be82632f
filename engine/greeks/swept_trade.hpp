// One trade's adjoint sweep, from its plan to its derivatives.
#pragma once

#include "engine/greeks/greek_trades.hpp"
#include "engine/greeks/market_inputs.hpp"
#include "engine/greeks/set_up_adjoints.hpp"

namespace lockstep {

// Different ones may be used on different threads, and so may `differentiate` for different inputs.
class SweptTrade {
 public:
  // Plans it.
  SweptTrade(const GreekTrades& greek_trades, std::size_t index, MarketInputs& market_inputs);

  std::size_t index() const { return index_; }  // among the Greeks' trades
  bool has_paths() const { return plan_.has_value() && failure_.empty(); }
  std::size_t sum_bytes() const { return has_paths() ? plan_->batch().counter_count() * sizeof(i64) : 0; }
  Valuation valuation() const;

  // A leverage's slopes take so long that all threads should make them once, and not each its own.
  void share_fitted_slopes(const InParallel& in_parallel) const;

  // Takes the sums of that valuation, which must outlive it.
  void take_sums(const TradeValue& swept, const InParallel& in_parallel);

  // Those that it may depend on.
  const std::vector<const Input*>& inputs() const { return inputs_; }

  // By the input at that position, given the book in which it is perturbed and this trade's position there.
  void differentiate(std::size_t input, const Book& perturbed, std::size_t position);
  // By one that moves only the tables of this asset, or that has a path adjoint.
  void differentiate(std::size_t input, const AssetData& perturbed);
  void differentiate(std::size_t input);

  // Why it has no derivatives, or nothing.
  const std::string& failure() const { return failure_; }
  void fail(std::string cause) { failure_ = std::move(cause); }

  void add_to_row() const;

 private:
  const BookedTrade& trade() const { return book_->trades.front(); }
  u32 position_of(u32 asset) const;
  RunOptions options() const;
  void plan_paths();
  void list_first_order();
  void list_inputs();
  void keep(std::size_t input, const std::optional<LinearCombination>& derivative);

  const GreekTrades& greek_trades_;
  std::size_t index_;
  MarketInputs& market_inputs_;
  std::string failure_;
  std::vector<std::string> warnings_;
  std::unique_ptr<Book> book_;  // of that trade alone
  std::optional<Plan> plan_;    // if it has paths to sweep
  std::optional<SetUpAdjoints> adjoints_;
  std::vector<const Input*> inputs_;
  std::vector<std::optional<Sensitivity>> found_;  // for each input
  std::vector<LinearCombination> partials_;        // likewise, if it has InputPartials
};

}  // namespace lockstep
