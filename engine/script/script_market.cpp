// Looks names up in the term sheet's market, and records the reads.
#include "engine/script/script_market.hpp"

#include "engine/script/mistake.hpp"

namespace lockstep {

Expr ScriptMarket::time() const {
  const double elapsed = event_.sheet.clock().elapsed();
  return elapsed == 0 ? now_.time() : now_.time() + elapsed;
}

Expr ScriptMarket::level(const Token& function, int side) const {
  const Level& level = event_.sheet.underlying().level;
  if (side == 0 || level.parts.empty()) return now_.level();  // with no parts, the underlying has a fault of its own
  if (level.kind != Level::Kind::single) {
    fail(function, "with an underlying of several assets, {0} needs the name of one, like {0}(\"{1}\")", function.text,
         event_.sheet.asset(level.parts.front().asset).name);
  }
  const std::optional<double>& weight = level.parts.front().weight;
  const Expr extreme = event_.extreme(level.single(), side);
  return weight ? extreme * *weight : extreme;
}

Expr ScriptMarket::price(const Token& name, int side) const {
  const std::optional<u32> asset = event_.sheet.market().find(name.text);
  if (!asset) fail(name, "{}", event_.sheet.market().unknown_asset(name.text));
  const u32 position = event_.sheet.underlying().position(*asset);
  return side == 0 ? now_.price(position) : event_.extreme(position, side);
}

u32 ScriptMarket::currency(const Token& name) const {
  const Currencies& currencies = *event_.sheet.market().currencies;
  const std::optional<u32> found = currencies.find(name.text);
  if (!found) fail(name, "{}", currencies.unknown(name.text));
  return *found;
}

std::optional<Expr> ScriptMarket::fx_rate(u32 base, u32 quote) const {
  const std::optional<Price> rate = event_.sheet.underlying().fx(base, quote, event_.sheet.market());
  if (!rate) return std::nullopt;
  return rate->product([&](u32 pair) { return now_.unscaled_price(pair); });
}

Partial ScriptMarket::zero_bond(const Token& name, Expr maturity) const {
  if (event_.has_expired || !event_.sheet.sound()) return {now_.time(), 1};
  if (const double elapsed = event_.sheet.clock().elapsed(); elapsed != 0) maturity = maturity - elapsed;
  const std::optional<std::vector<double>> maturities = now_.known_values(maturity);
  if (!maturities)
    fail(name, "discount needs a time that is known today: one made of numbers, time, parameters and with");
  const std::span<const double> times = now_.times();
  if (event_.sheet.is_gone(times.front()))
    fail(name,
         "discount has no past; give this event only its times from today on, and put what it has fixed under state");
  std::vector<double> forwards(times.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!((*maturities)[i] <= limits::years)) fail(name, "discount takes years from today, at most {}", limits::years);
    forwards[i] =
        event_.sheet.market().forward_bond(event_.sheet.currency(), times[i], max((*maturities)[i], times[i]));
  }
  const Expr bond = now_.bond(std::move(forwards), *maturities, event_.sheet.short_rate(event_.sheet.currency()));
  const auto is_in_time = [](double end, double time) { return !is_before(end, time); };
  const Expr is_defined =
      std::ranges::equal(*maturities, times, is_in_time) ? 1 : maturity > now_.time() - time_tolerance;
  return {bond, is_defined};
}

}  // namespace lockstep
