// Defines, seasons and supplies a payoff.
#include "engine/job/trade_compiler.hpp"

#include "engine/instruments/controls.hpp"
#include "engine/instruments/instruments.hpp"
#include "engine/plan/time_grid.hpp"
#include "engine/program/seasoning.hpp"

namespace lockstep {

void TradeCompiler::compile(const Trade& trade, BookedTrade& booked, const Place& place, bool market_is_sound) {
  const MarketData& market = book_.market;
  const auto* script = std::get_if<Script>(&trade.terms);
  const Exposure exposure =
      check_underlying(trade, script != nullptr ? observed_by(*script, market) : Observed(), market, place);
  TermSheet sheet(place, schedules_, {market, exposure}, booked.sampling, market_is_sound);
  PayoffBuilder builder(book_.pool, exposure.assets, exposure.level);
  if (booked.sampling.control_variate) builder.control_with([&] { return make_control(sheet, supplies_, builder); });
  std::visit([&](const auto& terms) { define(terms, sheet, builder); }, trade.terms);

  booked.warnings.insert(booked.warnings.end(), sheet.warnings().begin(), sheet.warnings().end());
  Payoff& payoff = booked.payoff = std::move(builder).finish();
  payoff.is_scripted = script != nullptr;
  if (payoff.outlook == Payoff::Outlook::expired) return;

  const auto asset = [&](u32 i) -> const AssetData& { return market.assets[payoff.assets[i]]; };
  const History history = [&](u32 i, double time, bool is_start) { return asset(i).observed(time, is_start); };
  if (const std::optional<MissingFixing> missing = season(payoff, history, market.rate, book_.pool, booked.tie_width)) {
    place.fail("needs the fixing of {0} at {1}; add it to market.assets.{0}.fixings", asset(missing->asset).name,
               market.clock.describe(missing->time));
  } else if (payoff.outlook == Payoff::Outlook::simulated) {
    booked.level = exposure.level;
    supplies_.provide(booked, place);
    if (place.faults().empty()) check_path_size(payoff, TimeGrid(booked, market), market, place);
  } else if (!is_finite(payoff.certain_value)) {
    place.fail("{}", payoff.cause(payoff.certain_fault));
  }
}

bool TradeCompiler::has_room(const Place& instruments) const {
  if (schedules_.times_made() > limits::job_times) {
    instruments.fail("the schedules of a job may have at most {} times in all; split it", limits::job_times);
  } else if (book_.pool.bytes() + supplies_.bytes() > limits::program_bytes) {
    instruments.fail(
        "the distinct schedules, correlation matrices and local-vol tables of a job may take at most {} MiB; "
        "split it",
        limits::program_bytes / limits::mebibyte);
  } else {
    return true;
  }
  return false;
}

}  // namespace lockstep
