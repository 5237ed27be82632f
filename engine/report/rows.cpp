// Means, standard errors and warnings.
#include "engine/report/rows.hpp"

#include <algorithm>
#include <bit>

#include "engine/report/sha256.hpp"

namespace lockstep {
namespace {

// With fewer paying paths than this, the sample's variance says little about the true one.
constexpr u64 fewest_paid = 30;

void set_price(Row& row, const BookedTrade& trade, std::size_t index, double mean, double error) {
  row.price = trade.quantity * mean + 0.0;  // never -0
  row.std_error = abs(trade.quantity) * error;
  row.paths = trade.sampling.paths;
  if (!is_finite(row.price) || !is_finite(row.std_error)) fail_row(row, trade, index, "price times quantity overflows");
}

}  // namespace

void fail_row(Row& row, const BookedTrade& trade, std::size_t index, std::string cause) {
  row = {.id = trade.id, .status = Status::error, .faults = {{trade_place(index), std::move(cause), trade.location}}};
}

Row start_row(const BookedTrade& trade, std::size_t index) {
  if (!trade.faults.empty()) return {.id = trade.id, .status = Status::error, .faults = trade.faults};
  if (trade.payoff.outlook == Payoff::Outlook::expired) return {.id = trade.id, .status = Status::expired};
  Row row = {.id = trade.id, .warnings = trade.warnings};
  if (trade.payoff.outlook == Payoff::Outlook::certain) set_price(row, trade, index, trade.payoff.certain_value, 0);
  return row;
}

void finish_row(Row& row, const BookedTrade& trade, std::size_t index, const MarketData& market, const Tally& tally,
                double anchor) {
  const auto paths = static_cast<double>(trade.sampling.paths);
  const double sum = rounded(tally.deviations);
  const double variance = max(fma(-sum / paths, sum, rounded(tally.squares)), 0.0) / (paths - 1);
  const std::vector<u32>& assets = trade.payoff.assets;
  if (std::any_of(assets.begin(), assets.end(), [&](u32 asset) { return market.assets[asset].is_random(); })) {
    if (tally.paid < fewest_paid) {
      row.warnings.push_back(fmt::format("{} of {} paths paid, too few to trust the price or its error; use more paths",
                                         tally.paid, trade.sampling.paths));
    } else if (variance == 0) {
      row.warnings.emplace_back("every path paid the same, so the error of 0 may hide a rare outcome");
    }
  }
  set_price(row, trade, index, anchor + sum / paths, sqrt(variance / paths));
}

std::string digest(const std::vector<Row>& rows) {
  std::string text;
  for (const Row& row : rows) {
    text +=
        fmt::format("{}:{} {}:{} {} {:016x} {:016x} {}\n", row.id.size(), row.id, row.scenario.size(), row.scenario,
                    to_string(row.status), std::bit_cast<u64>(row.price), std::bit_cast<u64>(row.std_error), row.paths);
  }
  return sha256(text);
}

}  // namespace lockstep
