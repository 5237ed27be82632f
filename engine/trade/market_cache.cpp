// Factors each set of assets, and extends each table, when a trade first needs it.
#include "engine/trade/market_cache.hpp"

#include "engine/market/asset_fit.hpp"
#include "engine/trade/fit_quality.hpp"
#include "engine/trade/quotes_under_rates.hpp"
#include "models/common/correlation.hpp"

namespace lockstep {

const MarketCache::Factor& MarketCache::factor(const std::vector<u32>& assets) {
  const auto known = factors_.find(assets);
  return known != factors_.end() ? known->second : factors_.emplace(assets, make_factor(assets)).first->second;
}

MarketCache::Factor MarketCache::make_factor(const std::vector<u32>& assets) {
  const MarketData& market = market_;
  const std::size_t size = assets.size();
  std::vector<double> matrix(size * size, 1);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const std::optional<double> value = market.correlations.between(assets[i], assets[j]);
      if (!value) return {nullptr, market.correlations.no_entry(market.assets[assets[j]], market.assets[assets[i]])};
      matrix[i * size + j] = matrix[j * size + i] = *value;
    }
  }
  CorrelationFactor found = factor_correlation(matrix, size, market.repair_correlation);
  const Series rows = found.rows.empty() ? nullptr : pool_.keep(std::move(found.rows));
  if (found.lowest_eigenvalue == 0) return {rows, ""};
  return {rows,
          fmt::format(
              "the correlation matrix of its assets is not positive semi-definite: it has the eigenvalue {:.6g}; {}",
              found.lowest_eigenvalue,
              rows == nullptr ? "mend it, or set market.repair_correlation: true"
                              : fmt::format("the nearest valid one is used, which moves an entry by up to {:.3g}",
                                            found.largest_repair))};
}

void MarketCache::correlate(BookedTrade& trade, const Place& place) {
  const std::vector<u32>& assets = trade.payoff.assets;
  if (trade.measure.is_linked) check_links(assets, trade.measure, market_, place);
  const auto& [rows, note] = factor(assets);
  if (rows == nullptr) return place["underlying"].fail("{}", note);
  trade.correlation = rows;
  if (!note.empty()) trade.warnings.push_back(note);
  if (!note.empty() && !trade.kept.has_tails) check_repair(trade, market_, place);
}

void MarketCache::extend(u32 asset, const BookedTrade& trade, const Place& place) {
  AssetData& data = market_.assets[asset];
  if (trade.measure.is_linked) allow_for_rates(asset, market_, place);
  if (!data.process.dimensions.has_table || !place.faults().empty()) return;
  if (bytes_ > limits::program_bytes) return place.fail("its local-vol tables are past the job's limit");
  bytes_ += extend_tables(data, max(trade.payoff.last_time(), data.horizon));
}

void MarketCache::provide(BookedTrade& trade, const Place& place) {
  correlate(trade, place);
  if (trade.correlation == nullptr) return;
  for (const u32 index : trade.market_assets()) {
    const AssetData& asset = market_.assets[index];
    std::ranges::copy(asset.warnings, std::back_inserter(trade.warnings));
    extend(index, trade, place);
    const bool may_pass_the_limit = trade.kept.has_tails;  // as a bump may
    if (asset.process.dimensions.has_table && place.faults().empty() && !may_pass_the_limit)
      check_excess_variance(asset, trade.payoff.last_time(), place);
    if (asset.fit) judge_fit(asset, trade, place);
  }
}

}  // namespace lockstep
