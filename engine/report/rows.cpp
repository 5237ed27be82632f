// Quantities, warnings and the digest.
#include "engine/report/rows.hpp"

#include <algorithm>
#include <bit>

#include "engine/report/sha256.hpp"

namespace lockstep {
namespace {

// With fewer paying paths than this, the sample's variance says little about the true one.
constexpr u64 fewest_paid = 30;

bool is_random(const BookedTrade& trade, const MarketData& market) {
  const std::vector<u32>& assets = trade.payoff.assets;
  return std::any_of(assets.begin(), assets.end(), [&](u32 asset) { return market.assets[asset].is_random(); });
}

void set_price(Row& row, const BookedTrade& trade, std::size_t index, double mean, double error) {
  row.price = trade.quantity * mean + 0.0;  // never -0
  row.std_error = abs(trade.quantity) * error;
  if (!is_finite(row.price) || !is_finite(row.std_error)) fail_row(row, trade, index, "price times quantity overflows");
}

}  // namespace

void fail_row(Row& row, const BookedTrade& trade, std::size_t index, std::string cause) {
  row = {.id = trade.id, .status = Status::error, .faults = {{trade_place(index), std::move(cause), trade.location}}};
}

Row start_row(const BookedTrade& trade, std::size_t index) {
  if (!trade.faults.empty()) return {.id = trade.id, .status = Status::error, .faults = trade.faults};
  if (trade.payoff.outlook == Payoff::Outlook::expired) return {.id = trade.id, .status = Status::expired};
  Row row = {
      .id = trade.id, .paths = trade.sampling.tolerance > 0 ? 0 : trade.sampling.paths(), .warnings = trade.warnings};
  if (trade.payoff.outlook == Payoff::Outlook::certain) set_price(row, trade, index, trade.payoff.certain_value, 0);
  return row;
}

bool meets_tolerance(const BookedTrade& trade, const MarketData& market, const Estimate& estimate) {
  const double tolerance = trade.sampling.tolerance / abs(trade.quantity);
  if (trade.sampling.tolerance == 0 || estimate.error > tolerance) return false;
  if (!is_random(trade, market)) return true;
  // The error of a few replicates is noisy, and a run that stopped at its first low one would understate it.
  if (trade.sampling.replicates > 1 && estimate.error_before > 1.5 * tolerance) return false;
  // A payoff may all but equal its control. What no path has shown yet is then too rare to matter.
  const double unseen = 10 * abs(estimate.mean) / static_cast<double>(estimate.samples * trade.sampling.replicates);
  return (estimate.is_settled && estimate.paid >= fewest_paid) || (estimate.is_controlled && unseen <= tolerance);
}

void finish_row(Row& row, const BookedTrade& trade, std::size_t index, const MarketData& market,
                const Estimate& estimate) {
  const Sampling& sampling = trade.sampling;
  const u64 samples = estimate.samples * sampling.replicates;
  row.paths = samples * sampling.twins;
  row.replicates = sampling.replicates > 1 ? sampling.replicates : 0;
  const auto warn = [&](std::string text) { row.warnings.push_back(std::move(text)); };
  if (is_random(trade, market)) {
    if (estimate.paid < fewest_paid) {
      warn(fmt::format("{} of {} {} paid, too few to trust the price or its error; use more paths", estimate.paid,
                       samples, sampling.twins == 1 ? "paths" : "antithetic pairs"));
    } else if (estimate.is_controlled && !estimate.is_settled) {
      warn("the payoff strays from its control on few paths or none, so the error may hide a rare outcome");
    } else if (!estimate.varies || estimate.error == 0) {
      warn(fmt::format("every {} came to the same value, so the error of 0 may hide a rare outcome",
                       estimate.varies ? "replicate" : "path"));
    }
    if (sampling.control_variate && !estimate.is_controlled) {
      warn("priced without a control variate: none has both an exact mean and a close tie to this payoff");
    }
  }
  if (sampling.tolerance > 0 && !meets_tolerance(trade, market, estimate)) {
    warn(fmt::format("the cap of {} paths was reached before {}", row.paths,
                     abs(trade.quantity) * estimate.error > sampling.tolerance
                         ? "the error fell to the tolerance"
                         : "the error could be trusted to meet the tolerance"));
  }
  set_price(row, trade, index, estimate.mean, estimate.error);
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
