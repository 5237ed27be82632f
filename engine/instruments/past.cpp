// Reads the level from the fixings of a trade's assets.
#include "engine/instruments/past.hpp"

#include <fmt/ranges.h>

#include "models/common/merge_times.hpp"

namespace lockstep {

PastLevel past_level(double time, const TradeMarket& market) {
  if (const std::optional<double> level = market.level_seen(time)) return {time, *level, *level};
  const Level& level = market.underlying().level;
  if (!market.is_rainbow()) return {time, -infinity(), infinity()};
  const auto with_missing = [&](double missing) {
    std::vector<double> prices;
    prices.reserve(level.parts.size());
    for (const Level::Part& part : level.parts)
      prices.push_back(*level.scale(part, market.price_seen(part, time).value_or(missing)).number());
    return level.kind == Level::Kind::best_of ? std::ranges::max(prices) : std::ranges::min(prices);
  };
  return {time, with_missing(0), with_missing(infinity())};
}

std::vector<PastLevel> past_levels(const TradeMarket& market, double first, double last) {
  std::vector<double> times;
  const double on_the_way = max(first, market.clock().origin());
  if (is_past(on_the_way) && !is_before(last, on_the_way)) times.push_back(on_the_way);
  for (u32 asset = 0; asset < market.underlying().assets.size(); ++asset) {
    std::vector<double> own;
    for (const auto [time, price] : market.asset(asset).fixings) {
      if (is_past(time) && !is_before(time, first) && !is_before(last, time)) own.push_back(time);
    }
    merge(times, own);
  }
  // An FX rate has fixings on days when a price that it converts has none.
  const Level& level = market.underlying().level;
  const auto shows_no_price = [&](double time) {
    return std::ranges::none_of(level.parts,
                                [&](const Price& part) { return market.price_seen(part, time).has_value(); });
  };
  if (!level.is_plain()) std::erase_if(times, shows_no_price);
  std::vector<PastLevel> levels;
  levels.reserve(times.size());
  for (const double time : times) levels.push_back(past_level(time, market));
  return levels;
}

std::string describe_fixing(double time, const TradeMarket& market) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> prices;
  for (u32 asset = 0; asset < market.underlying().assets.size() && prices.size() < most_named; ++asset) {
    if (const std::optional<double> price = market.asset(asset).observed(time))
      prices.push_back(fmt::format("{} for {}", shown(*price), market.asset(asset).name));
  }
  return fmt::format("the fixing of {} at {}", fmt::join(prices, ", "), market.clock().describe(time));
}

void fail_for_start(double time, const TermSheet& sheet, std::string_view other_key) {
  sheet["start"].fail("is required, since {} would change the value of a trade that was running then; add start{}{}",
                      describe_fixing(time, sheet), other_key.empty() ? "" : " or ", other_key);
}

void require_start(const Time& expiry, const TermSheet& sheet, const LevelTest& would_count,
                   std::string_view other_key) {
  if (!is_date(expiry) || !sheet.checks_past()) return;
  for (const PastLevel& level : past_levels(sheet, -infinity(), sheet.clock().years(expiry, sheet["expiry"]))) {
    if (!would_count || would_count(level)) return fail_for_start(level.time, sheet, other_key);
  }
}

void require_first_return(const Time& expiry, const Schedule& ends, const TermSheet& sheet) {
  if (sheet.start() || !sheet.sound()) return;
  const std::optional<Time> start = own_start(ends);
  if (!start || is_past(sheet.clock().years(*start, sheet["start"]))) require_start(expiry, sheet);
}

}  // namespace lockstep
