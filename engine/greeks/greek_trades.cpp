// Books the trades plainly, and surveys them.
#include "engine/greeks/greek_trades.hpp"

#include "engine/exercise/training_paths.hpp"
#include "engine/greeks/bump_sizes.hpp"
#include "engine/greeks/rule_noise.hpp"

namespace lockstep {

namespace {

// A bump must not straddle a boundary that is about to be met, where gamma drops to 0. That is taken to be when this
// share of the paths has been exercised, and the horizon is so many times as far.
constexpr double exercised_share = 0.05;
constexpr double exercise_patience = 8;

// Nor may a bump leave the cloud that a regression was trained on.
double exercise_horizon(const BookedTrade& trade, const MarketData& market, const Rule& rule, const Row& row) {
  double horizon = trade.payoff.last_time();
  if (has_noise(rule)) horizon = min(horizon, max(10 * lead_time(trade, market), trade.payoff.right->dates->front()));
  double exercised = 0;
  for (const Chance& chance : row.exercise) {
    if ((exercised += chance.probability) >= exercised_share) return min(horizon, exercise_patience * chance.time);
  }
  return horizon;
}

// A sweep costs about four prices, and bumps cost two for each asset and Greek.
constexpr std::size_t least_swept_assets = 4;

// A bump would hold an exercise rule no better, but it can take a hedge. The adjoint of a table has a small bias, and
// a sweep holds a fit as it is.
bool suits_sweep(const BookedTrade& trade, const MarketData& market) {
  const Payoff& payoff = trade.payoff;
  const auto has_table = [&](u32 asset) { return market.assets[asset].process.dimensions.has_table; };
  return payoff.status == Payoff::Status::simulated && payoff.assets.size() >= least_swept_assets && !payoff.right &&
         limit_on(Greek::inputs, trade, market).empty() && std::ranges::none_of(payoff.assets, has_table) &&
         !has_fit(trade, market);
}

}  // namespace

void fix_paths(Sampling& sampling, const TradeValue& trade_value) {
  if (!trade_value.is_simulated) return;
  sampling.samples = trade_value.estimate.samples;
  sampling.tolerance = 0;
}

void make_plain(BookedTrade& trade, const TradeValue& trade_value) {
  fix_paths(trade.sampling, trade_value);
  trade.sampling.control_variate = trade.sampling.upper_bound = false;
  trade.sampling.is_single = false;  // a small bump would be lost in a float's rounding
  trade.kept.offer_taken = trade_value.offer_taken;
}

GreekTrades::GreekTrades(const Valuation& priced, std::span<const std::size_t> trades, std::span<Row* const> rows,
                         Runner& runner)
    : scenario_(priced.key.scenario), first_trade_(trades.front()) {
  std::vector<std::size_t> taken;
  std::vector<std::optional<u32>> replicas;
  for (std::size_t i = 0; i < trades.size(); ++i) {
    const std::shared_ptr<const Rule>& rule = priced.values[trades[i]].rule;
    if (rule && has_noise(*rule)) {
      replicated_.push_back({rows[i], std::vector<Row>(rule_replicas)});
      for (u32 k = 0; k < rule_replicas; ++k) {
        greek_trades_.push_back({i, &replicated_.back().replicas[k], k == 0 ? rule : nullptr});
        replicas.emplace_back(k);
      }
    } else {
      greek_trades_.push_back({i, rows[i], rule && rule->exercises_today ? nullptr : rule});
      replicas.emplace_back();
    }
    taken.resize(greek_trades_.size(), trades[i]);
  }
  const auto adjust = [&](std::size_t i, BookedTrade& trade) {
    make_plain(trade, priced.values[taken[i]]);
    if (replicas[i]) make_replica(*replicas[i], trade);
  };
  runner.within_memory([&] { book_ = rebook(priced.book, taken, {}, adjust); });
  if (!replicated_.empty()) find_missing_rules(runner);
  const auto look_at = [&](std::size_t i) {
    const BookedTrade& trade = book_->trades[i];
    GreekTrade& greek_trade = greek_trades_[i];
    if (wants_inputs(i) && has_fit(trade, book_->market)) greek_trade.partials = std::make_unique<InputPartials>();
    const bool suits = suits_sweep(trade, book_->market);
    greek_trade.profile =
        profile_payoff(trade, book_->market, suits || wants_inputs(i), runner.stages(), runner.progress());
    // Across a step, a bump's wide reach has far less noise than an adjoint's narrow one.
    greek_trade.sweeps_first_order = suits && !greek_trade.profile.has_steps && !greek_trade.profile.has_ties &&
                                     !trade.payoff.is_at_a_level &&
                                     !BumpSizes(trade, book_->market, greek_trade.profile).may_be_singular();
    if (!greek_trade.rule) return;
    const double horizon =
        exercise_horizon(trade, book_->market, *priced.values[taken[i]].rule, *rows[greek_trade.ordinal]);
    greek_trade.profile.horizon = trade.payoff.is_vanilla_right() ? horizon : min(horizon, greek_trade.profile.horizon);
  };
  runner.for_each(size(), look_at);
}

// The trade's own rule has decided to hold on today.
void GreekTrades::find_missing_rules(Runner& runner) {
  Valuation ruled(*book_, {scenario_}, false);
  for (std::size_t i = 0; i < size(); ++i) ruled.values[i].rule = greek_trades_[i].rule;
  runner.find_rules(std::array{&ruled});
  for (std::size_t i = 0; i < size(); ++i) {
    greek_trades_[i].fault = ruled.values[i].fault;
    if (!greek_trades_[i].rule && ruled.values[i].rule)
      greek_trades_[i].rule = std::make_shared<Rule>(Rule{ruled.values[i].rule->form});
  }
}

// It depends on the trade alone, so a Greek is the same whichever others are wanted. The adjoints by the parameters of
// a random vol may have heavy tails.
bool GreekTrades::is_swept(Greek greek, std::size_t trade) const {
  if (!greek_trades_[trade].sweeps_first_order || !book_->wants(greek, book_->trades[trade])) return false;
  const auto is_lognormal = [&](u32 asset) {
    const AssetData& data = book_->market.assets[asset];
    return data.is_lognormal() || data.is_rate();
  };
  return greek == Greek::delta || greek == Greek::rho ||
         (greek == Greek::vega && std::ranges::all_of(book_->trades[trade].payoff.assets, is_lognormal));
}

bool GreekTrades::has_sweep(std::size_t trade) const {
  return wants_inputs(trade) || std::ranges::any_of(std::array{Greek::delta, Greek::vega, Greek::rho},
                                                    [&](Greek greek) { return is_swept(greek, trade); });
}

std::unique_ptr<Book> GreekTrades::shifted(std::span<const std::size_t> trades, const Shift& shift,
                                           RunKey::Kind kind) const {
  std::unique_ptr<Book> book = rebook(*book_, trades, shift);
  for (std::size_t i = 0; i < trades.size(); ++i) {
    Payoff& payoff = book->trades[i].payoff;
    if (payoff.status != Payoff::Status::simulated || payoff.right || !book->trades[i].faults.empty()) continue;
    const RunOptions run = options(trades[i], kind);
    payoff =
        payoff.is_scripted ? forked(payoff, *run.sites, run.fork, book->pool) : blended(payoff, *run.sites, book->pool);
  }
  return book;
}

RunOptions GreekTrades::options(std::size_t trade, RunKey::Kind kind) const {
  const bool is_bump = kind == RunKey::Kind::bump;
  return {.rule_market = &book_->market,
          .is_hedged = is_bump,
          .sites = &profile_of(trade).sites,
          .fork = is_bump ? Fork::closest : Fork::sampled};
}

Valuation GreekTrades::valuation(const Book& book, std::span<const std::size_t> trades, RunKey::Kind kind,
                                 std::vector<Move> moves) const {
  Valuation valuation(book, {scenario_, kind, std::move(moves)}, kind == RunKey::Kind::bump);
  valuation.wave = {first_trade_, greek_trades_[trades.front()].ordinal};
  for (std::size_t i = 0; i < trades.size(); ++i) {
    valuation.options[i] = options(trades[i], kind);
    valuation.values[i].rule = greek_trades_[trades[i]].rule;
    valuation.values[i].fault = greek_trades_[trades[i]].fault;
  }
  return valuation;
}

void GreekTrades::finish() {
  for (const GreekTrade& greek_trade : greek_trades_)
    std::ranges::stable_sort(greek_trade.row->greeks, {}, &Sensitivity::greek);
  for (const auto& [row, replicas] : replicated_) merge_replicas(replicas, *row);
}

}  // namespace lockstep
