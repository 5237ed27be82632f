// The rule goes in first, and then the tilt.
#include "engine/run/walked_trade.hpp"

namespace lockstep {

WalkedTrade::WalkedTrade(const Book& book, std::size_t index, const Rule* rule, const RunOptions& options,
                         RuledTrade::Purpose purpose)
    : index_(index), options_(options), trade_(&book.trades[index]), market_(&book.market) {
  if (rule != nullptr) trade_ = &ruled_.emplace(*trade_, book.market, *rule, purpose, options).trade;
  if (!trade_->tails.is_tilted) return;
  trade_ = &tilted_.emplace(*trade_, book.market, options.elapsed).trade;
  market_ = &tilted_->market;
}

Plan WalkedTrade::plan(Outputs outputs) const {
  return {paths_of(*trade_, *market_, options_.elapsed), *market_, PlannedPayoff{&trade_->payoff, index_}, outputs};
}

Plan plan_group(const Group& group, const Book& book, const Rule* rule, const RunOptions& options, Outputs outputs) {
  const std::size_t first = group.first_trade();
  outputs.is_traced = false;
  outputs.sweep_unit = options.sweep_unit;
  if (rule != nullptr || book.trades[first].tails.is_tilted) {
    const auto walked = std::make_shared<WalkedTrade>(book, first, rule, options);
    return walked->plan(outputs).owning(walked);
  }
  std::vector<Family> families;
  for (const Siblings& siblings : group.families) {
    Family& family = families.emplace_back();
    for (const std::size_t trade : siblings) family.push_back({&book.trades[trade].payoff, trade});
  }
  return {paths_of(book.trades[first], book.market, options.elapsed), book.market, families, outputs};
}

}  // namespace lockstep
