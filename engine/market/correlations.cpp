// Checks each form of correlation.
#include "engine/market/correlations.hpp"

#include <algorithm>

#include "engine/market/market_data.hpp"

namespace lockstep {
namespace {

constexpr double tolerance = 1e-12;

}  // namespace

Correlations::Correlations(const Correlation& given, const MarketData& market, const Place& place) {
  if (const auto* number = std::get_if<double>(&given)) {
    all_ = place.within(*number, -1, 1);
    for (u32 asset = 0; asset < market.names->size(); ++asset) is_covered_->push_back(!market.assets[asset].base);
  } else if (const auto* pairs = std::get_if<std::vector<CorrelationPair>>(&given)) {
    for (std::size_t i = 0; i < pairs->size() && !place.faults().full(); ++i) {
      const Place at = place[i];
      const std::optional<u32> first = market.find_asset_or_rate((*pairs)[i].first, at[0]);
      const std::optional<u32> second = market.find_asset_or_rate((*pairs)[i].second, at[1]);
      const std::string fault =
          first && second ? add(*first, *second, {(*pairs)[i].value, static_cast<u32>(i), 2}) : "";
      if (!fault.empty()) at[2].fail("{}", fault);
    }
  } else {
    const auto& [names, matrix] = std::get<CorrelationMatrix>(given);
    is_matrix_ = true;
    const std::vector<u32> assets = market.find_all(names, place["assets"], &MarketData::find_asset_or_rate);
    if (matrix.size() != names.size()) {
      place["matrix"].fail("needs a row for each of the {} assets, and has {}", names.size(), matrix.size());
    }
    for (std::size_t i = 0; i < std::min(assets.size(), matrix.size()); ++i) {
      const Place row = place["matrix"][i];
      if (matrix[i].size() != assets.size()) row.fail("needs {} entries, and has {}", assets.size(), matrix[i].size());
      for (std::size_t j = 0; j < std::min(assets.size(), matrix[i].size()) && !place.faults().full(); ++j) {
        if (const std::string fault =
                add(assets[i], assets[j], {matrix[i][j], static_cast<u32>(i), static_cast<u32>(j)});
            !fault.empty())
          row[j].fail("{}", fault);
      }
    }
  }
}

std::string Correlations::add(u32 a, u32 b, Entry given) {
  const double value = given.value;
  if (!(abs(value) <= 1 + tolerance))
    return fmt::format("a correlation must be from -1 to 1, and this is {}", shown_beside(value, value < 0 ? -1 : 1));
  if (a == b)
    return value >= 1 - tolerance
               ? ""
               : fmt::format("the diagonal, an asset with itself, must be 1, not {}", shown_beside(value, 1));
  double& kept = pairs_->try_emplace(key(a, b), given).first->second.value;
  if (abs(kept - value) > tolerance) {
    return fmt::format("is not symmetric: the same pair is given as {} and as {}", shown_beside(kept, value),
                       shown_beside(value, kept));
  }
  kept = std::clamp((kept + value) / 2, -1.0, 1.0);  // whichever came first
  return "";
}

double Correlations::stressed(double value, u32 a, u32 b) const {
  const auto own = pair_stresses_.find(key(a, b));
  const double amount = own != pair_stresses_.end() ? own->second : stress_;
  return amount == 0 ? value : std::clamp(value + amount, -1.0, 1.0);
}

std::optional<double> Correlations::between(u32 a, u32 b) const {
  if (positions_) std::tie(a, b) = std::pair((*positions_)[a], (*positions_)[b]);
  const auto is_covered = [&](u32 asset) { return asset < is_covered_->size() && (*is_covered_)[asset]; };
  if (all_ && is_covered(a) && is_covered(b)) return stressed(*all_, a, b) + shift_.second;
  const auto found = pairs_->find(key(a, b));
  if (found == pairs_->end()) return std::nullopt;
  const double value = stressed(found->second.value, a, b);
  return found->first == shift_.first ? value + shift_.second : value;
}

std::string Correlations::no_entry(const AssetData& a, const AssetData& b) const {
  const auto named = [](const AssetData& own) { return own.is_rate() ? "the short rate of " + own.name : own.name; };
  if (b.is_rate() && b.name == CurrencyData::unnamed_rate)
    return fmt::format(
        "market.correlation needs an entry for {} and the rate, which goes by the name in market.currency", a.name);
  return fmt::format("market.correlation has no entry for {} and {}{}", named(a), named(b),
                     all_ ? "; one number covers no FX pair or rate, so list the pairs" : "");
}

std::string Correlations::place_of(u32 a, u32 b) const {
  if (all_) return "correlation";
  const Entry& entry = pairs_->at(key(a, b));
  return fmt::format("correlation{}[{}][{}]", is_matrix_ ? ".matrix" : "", entry.row, entry.column);
}

}  // namespace lockstep
