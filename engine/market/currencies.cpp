// Finds currencies, and the ways between them.
#include "engine/market/currencies.hpp"

#include <algorithm>

namespace lockstep {

void Currencies::add(CurrencyData currency) {
  all_.push_back(std::move(currency));
  neighbours_.emplace_back();
}

std::optional<u32> Currencies::find(std::string_view name) const {
  const auto found = std::ranges::find(all_, name, &CurrencyData::name);
  return found != all_.end() && !name.empty() ? std::optional<u32>(found - all_.begin()) : std::nullopt;
}

std::string Currencies::unknown(std::string_view name) const {
  if (all_.front().name.empty())
    return fmt::format("{} needs market.currency, which says what market.rate is the rate of", in_quotes(name));
  std::vector<std::string_view> known(all_.size());
  std::ranges::transform(all_, known.begin(), &CurrencyData::name);
  return fmt::format("{} is neither market.currency nor under market.currencies{}", in_quotes(name),
                     suggestion(name, known));
}

std::optional<u32> Currencies::find(std::string_view name, const Place& place) const {
  const std::optional<u32> currency = find(name);
  if (!currency) place.fail("{}", unknown(name));
  return currency;
}

void Currencies::join(u32 base, u32 quote, u32 pair) {
  neighbours_[base].push_back({quote, {pair, false}});
  neighbours_[quote].push_back({base, {pair, true}});
}

bool Currencies::extend_route(u32 from, u32 before, u32 to, std::vector<FxLeg>& legs) const {
  if (from == to) return true;
  for (const auto& [next, leg] : neighbours_[from]) {
    if (next == before) continue;
    legs.push_back(leg);
    if (extend_route(next, from, to, legs)) return true;
    legs.pop_back();
  }
  return false;
}

std::optional<std::vector<FxLeg>> Currencies::route(u32 from, u32 to) const {
  std::vector<FxLeg> legs;
  return extend_route(from, from, to, legs) ? std::optional(std::move(legs)) : std::nullopt;
}

std::string Currencies::no_route(u32 from, u32 to) const {
  return fmt::format("no FX pair or cross joins {0} and {1}; add an asset with pair: [{0}, {1}]", all_[from].name,
                     all_[to].name);
}

}  // namespace lockstep
