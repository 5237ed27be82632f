// From a set's value on a path to its exposure after collateral.
#pragma once

#include "engine/exposure/path_point.hpp"
#include "models/common/merge_times.hpp"

namespace lockstep {

// The means that are taken on each date. The last four are discounted.
enum class ExposureMean : u32 {
  ee,
  ene,
  ee_before_payments,
  ee_after_payments,
  ene_before_payments,
  ene_after_payments
};
inline constexpr u32 exposure_means = 6;

// Its points are today and then each of the exposure's times at which anything can be owed.
struct NetExposure {
  struct Uncovered {
    Expr amount;         // V - C
    Expr covered_share;  // of the value at the margin call
  };

  std::size_t point_count() const { return count_until(terms.times, set.joint.valuations.back()) + 1; }
  double time_of(std::size_t point) const { return point == 0 ? 0 : terms.times[point - 1]; }
  u32 row_of(double time, u32 account) const;
  Expr discount(PathPoint& now) const;

  // With a refit, these are as that would have them.
  Uncovered uncovered(PathPoint& now, PaymentsOnDate payments, std::optional<u32> refit = {}) const;
  std::array<Expr, exposure_means> for_means(PathPoint& now, std::optional<u32> refit = {}) const;

  const SetContext& set;
  const BookedSet& booked;
  const ExposureTerms& terms;
  PaymentsOnDate shown;  // in the profile
};

}  // namespace lockstep
