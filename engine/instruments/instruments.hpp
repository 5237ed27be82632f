// Each type of instrument has a file that reads its keys and defines its payoff.
//
// `define` checks the terms on the sheet and, if they are sound and the trade has not expired, builds the payoff.
#pragma once

#include "engine/document/fields.hpp"
#include "engine/program/builder.hpp"
#include "engine/program/vanilla.hpp"
#include "engine/trade/term_sheet.hpp"

namespace lockstep {

void read_keys(Fields& fields, European& terms);
void read_keys(Fields& fields, Digital& terms);
void read_keys(Fields& fields, Asian& terms);
void read_keys(Fields& fields, Barrier& terms);
void read_keys(Fields& fields, Lookback& terms);
void read_keys(Fields& fields, ForwardStart& terms);
void read_keys(Fields& fields, Cliquet& terms);
void read_keys(Fields& fields, VarianceSwap& terms);
void read_keys(Fields& fields, Autocallable& terms);
void read_keys(Fields& fields, Script& terms);
void read_keys(Fields& fields, Bermudan& terms);
void read_keys(Fields& fields, American& terms);
void read_keys(Fields& fields, Touch& terms);
void read_keys(Fields& fields, Forward& terms);
void read_keys(Fields& fields, Leg& leg);
void read_keys(Fields& fields, Swap& terms);
template <Option side>
void read_keys(Fields& fields, CapOrFloor<side>& terms);
void read_keys(Fields& fields, Swaption& terms);

void define(const European& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Digital& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Asian& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Barrier& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Lookback& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const ForwardStart& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Cliquet& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const VarianceSwap& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Autocallable& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Script& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Bermudan& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const American& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Touch& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Forward& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Swap& terms, TermSheet& sheet, PayoffBuilder& payoff);
template <Option side>
void define(const CapOrFloor<side>& terms, TermSheet& sheet, PayoffBuilder& payoff);
void define(const Swaption& terms, TermSheet& sheet, PayoffBuilder& payoff);

void read(const Value& value, Script::Parameter& parameter);  // a number, true or false, or else a time
void read_times(const Value& value, Schedule& times);         // a schedule, or one time

// Any other instrument reads its underlying alone.
Observed observed_by(const Script& terms, const MarketData& market);
Observed observed_by(const std::vector<Leg>& legs, const MarketData& market);
Observed observed_by(const Swap& terms, const MarketData& market);
inline Observed observed_by(const Swaption& terms, const MarketData& market) { return observed_by(terms.legs, market); }
template <Option side>
Observed observed_by(const CapOrFloor<side>& /*terms*/, const MarketData& /*market*/) {
  return {.underlying = false, .legs = {std::nullopt}};
}

// One number for each of `count` times, which the message calls `times`.
inline std::vector<double> check_each(const PerObservation& given, std::size_t count, Range range, const Place& place,
                                      std::string_view times = "observations") {
  if (const auto* number = std::get_if<double>(&given)) {
    std::vector<double> same(count, (place.*range)(*number));
    return same;
  }
  const auto& list = std::get<std::vector<double>>(given);
  if (count != 0 && list.size() != count)
    place.fail("has {} number{} for {} {}", list.size(), list.size() == 1 ? "" : "s", count, times);
  for (std::size_t i = 0; i < list.size() && i < count; ++i) (place[i].*range)(list[i]);
  return list;
}

// A schedule sorts its list, which would part each time from its own entry under `key`.
inline void check_order(const Schedule& schedule, std::string_view key, const TermSheet& sheet, const Place& place) {
  const auto* list = std::get_if<std::vector<Time>>(&schedule);
  if (list == nullptr || !sheet.sound()) return;
  if (!std::ranges::is_sorted(*list, {}, [&](const Time& time) { return sheet.clock().years(time, place); }))
    place.fail("must be in order of time, since {} goes by these times", key);
}

// Only a spread can be struck below 0. It becomes a landmark.
inline double check_strike(double strike, const TermSheet& sheet) {
  sheet.mark_level("strike", strike);
  sheet.doubt_level(sheet["strike"], strike);
  return sheet.is_spread() ? sheet["strike"].finite(strike) : sheet["strike"].non_negative(strike);
}

// Likewise a barrier, or an extreme so far.
inline double check_level(double level, const TermSheet& sheet, const Place& place) {
  sheet.doubt_level(place, level);
  return sheet.is_spread() ? place.finite(level) : place.positive(level);
}

}  // namespace lockstep
