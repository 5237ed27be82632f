// What the benchmarks of QuantLib share.
#pragma once

#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual365fixed.hpp>

namespace lockstep::bench {

namespace ql = QuantLib;
using ql::ext::make_shared;

inline ql::Date today() { return {15, ql::June, 2026}; }

inline auto curve(double rate) {
  return ql::Handle<ql::YieldTermStructure>(make_shared<ql::FlatForward>(today(), rate, ql::Actual365Fixed()));
}

inline auto quote(double value) { return ql::Handle<ql::Quote>(make_shared<ql::SimpleQuote>(value)); }

}  // namespace lockstep::bench
