// Checks a trade's underlying.
#include "engine/job/underlying.hpp"

namespace lockstep {

Exposure check_underlying(const Trade& trade, const MarketData& market, const Place& place) {
  if (!trade.underlying) {
    if (market.assets.size() > 1) place["underlying"].fail("is required where the market has several assets");
    return market.assets.size() == 1 ? Exposure{{0}, {Level::Kind::single, {{0}}}} : Exposure{};
  }
  const auto& name = std::get<std::string>(*trade.underlying);
  if (const std::optional<u32> asset = market.find(name)) return {{*asset}, {Level::Kind::single, {{0}}}};
  if (!market.assets.empty()) place["underlying"].fail("{}", market.unknown_asset(name));
  return {};
}

}  // namespace lockstep
