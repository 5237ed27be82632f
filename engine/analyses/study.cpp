// Chooses the trades to chart, shares out the work, and follows their first paths.
#include "engine/analyses/study.hpp"

#include <bit>

#include "engine/analyses/prefixes.hpp"
#include "engine/analyses/replayed_trade.hpp"
#include "engine/book/shift.hpp"
#include "engine/cpu/trace.hpp"
#include "engine/trade/trade_market.hpp"

namespace lockstep {
namespace {

// In Black-Scholes steps, for all charted trades together. A core takes about 2^28 a second.
constexpr double least_prefixes_cost = 0x1p27;
constexpr double most_prefixes_cost = 0x1p30;
constexpr double samples_cost = 0x1p27;

// Between those bounds, the prefixes take this share of what their trade's price took.
constexpr double prefixes_share = 0.125;

constexpr double fewest_values = 256;
constexpr double most_values = 16'384;
constexpr u64 most_lines = 24;
constexpr std::size_t most_assets = 4;  // that have lines of their own

Sample start_sample(const ReplayedTrade& replayed, const MarketData& market, u64 paths) {
  const BookedTrade& trade = replayed.booked();
  Sample sample;
  sample.steps = replayed.batch().steps();
  sample.times = {0};
  double today = 1;
  if (trade.level.parts.empty()) {
    sample.assets = replayed.asset_names();
    sample.assets.resize(std::min(sample.assets.size(), most_assets));
  } else {
    today = TradeMarket(market, {trade.payoff.assets, trade.level}).level_at_spots();
  }
  const std::size_t each = std::max<std::size_t>(sample.assets.size(), 1);
  sample.random_rates = replayed.random_rates();
  sample.random_rates.resize(std::min(sample.random_rates.size(), most_assets));
  for (u64 path = 0; path < std::min(paths, most_lines / each); ++path) {
    for (std::size_t k = 0; k < each && replayed.priced_assets() > 0; ++k) sample.lines.push_back({path, k, {today}});
    for (std::size_t k = 0; k < sample.random_rates.size(); ++k) sample.discounts.push_back({path, k, {1}});
  }
  return sample;
}

Sample take_sample(const ReplayedTrade& replayed, const MarketData& market, u64 paths, const Stages& stages,
                   Progress& progress) {
  const Batch& batch = replayed.batch();
  Sample sample = start_sample(replayed, market, paths);
  const Trace settled = trace(batch, {0, paths}, replayed.request_for_values(), stages, progress);
  for (u64 path = 0; path < paths; ++path) sample.values.push_back(replayed.value(settled, path));

  TraceRequest request = replayed.request_for_steps();
  request.has_draws = false;
  const Trace drawn = trace(batch, {0, (sample.lines.empty() ? sample.discounts : sample.lines).back().path + 1},
                            request, stages, progress);
  std::vector<double> prices(batch.asset_count());
  for (const std::size_t step : thinned(sample.steps)) {
    sample.times.push_back(batch.times[step]);
    for (Sample::Line& line : sample.lines) {
      const std::optional<double> level = replayed.read_step(drawn, line.path, static_cast<u32>(step), prices.data());
      const double spot = market.assets[replayed.booked().payoff.assets[line.asset]].spot;
      line.levels.push_back(level.value_or(prices[line.asset] / spot));
    }
    for (Sample::Line& line : sample.discounts)
      line.levels.push_back(replayed.discount(drawn, line.path, static_cast<u32>(step), static_cast<u32>(line.asset)));
  }
  return sample;
}

// A book of many trades does not keep them, so the trade is booked again.
Landmarks landmarks_of(const Book& book, std::size_t trade) {
  Landmarks landmarks;
  rebook(book, {&trade, 1}, {}, [&](std::size_t, BookedTrade& again) { again.landmarks = &landmarks; });
  return landmarks;
}

// `share` is its share of the work.
Study study(const PricedBook& priced, std::size_t trade, const Rule* rule, double share, Processors& processors,
            Progress& progress) {
  const Row& row = priced.base(trade);
  ReplayedTrade replayed(priced.book, trade);
  replayed.plan(processors, progress, rule);
  const double path_cost = replayed.batch().path_cost;
  const double budget = std::clamp(prefixes_share * path_cost * static_cast<double>(row.paths),
                                   share * least_prefixes_cost, share * most_prefixes_cost);
  const auto affordable = static_cast<u64>(std::clamp(share * samples_cost / path_cost, fewest_values, most_values));
  const u64 paths = std::min<u64>(std::bit_floor(affordable), row.paths);
  return {.trade = trade,
          .prefixes = price_prefixes(priced, trade, rule, budget, processors, progress),
          .sample = take_sample(replayed, priced.book.market, paths, processors.stages(), progress),
          .landmarks = landmarks_of(priced.book, trade)};
}

}  // namespace

std::vector<Study> study_largest(const PricedBook& priced, const Rules& rules, Processors& processors,
                                 Progress& progress) {
  std::vector<std::size_t> chosen = priced.by_size();
  std::erase_if(chosen, [&](std::size_t trade) {
    return priced.base(trade).status != Status::ok ||
           priced.book.trades[trade].payoff.status != Payoff::Status::simulated ||
           (rules[trade] && rules[trade]->exercises_today);
  });
  chosen.resize(std::min(chosen.size(), charted_trades));
  std::vector<Study> studies;
  studies.reserve(chosen.size());
  for (const std::size_t trade : chosen) {
    studies.push_back(
        study(priced, trade, rules[trade].get(), 1 / static_cast<double>(chosen.size()), processors, progress));
  }
  return studies;
}

std::vector<std::size_t> thinned(std::size_t count) {
  std::vector<std::size_t> kept(std::min(count, charted_times));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = (i + 1) * count / kept.size() - 1;
  return kept;
}

}  // namespace lockstep
