// Times as years from the valuation date, and when two of them are the same.
#pragma once

namespace lockstep {

// Times closer than this, in years, are the same time.
inline constexpr double time_tolerance = 1e-9;

// The instant before a time is this long before it: a time of its own, in which no price moves to speak of.
inline constexpr double instant = 8 * time_tolerance;

inline bool is_before(double a, double b) { return b - a > time_tolerance; }
inline bool is_past(double time) { return is_before(time, 0); }
inline bool is_future(double time) { return is_before(0, time); }

struct TimedValue {
  double time, value;

  bool operator==(const TimedValue&) const = default;
};

// A price, and whether it moves with the spot, as a fixing does not.
struct Observation {
  double price;
  bool is_spot;
};

}  // namespace lockstep
