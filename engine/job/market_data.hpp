// A job's market, checked and with its times in years.
#pragma once

#include "engine/job/clock.hpp"
#include "lockstep/job.hpp"
#include "models/curve.hpp"

namespace lockstep {

struct TimedValue {
  double time, value;
};

struct AssetData {
  std::string name;
  double spot = 0;
  Curve yield;
  Curve variance;                   // implied vol squared
  std::vector<TimedValue> fixings;  // in order of time

  // The fixing at a time or, without one, the spot unless the time is past.
  std::optional<double> observed(double time) const;

  bool is_random() const;
};

struct MarketData {
  Clock clock;
  Curve rate;
  std::vector<AssetData> assets;  // in order of name

  std::optional<u32> find(std::string_view name) const;
  std::string unknown_asset(std::string_view name) const;  // the cause of a fault
};

// `job` is the place of the whole job. The result is sound only if no fault was reported.
MarketData check_market(const Market& market, std::optional<Date> valuation_date, const Place& job);

}  // namespace lockstep
