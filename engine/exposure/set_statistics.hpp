// From a set's value on each path to its exposure after collateral, and from the sums of that to a profile.
#pragma once

#include "engine/exposure/path_point.hpp"

namespace lockstep {

// The means that are taken on each date. The last four are discounted.
enum class ExposureMean : u32 {
  ee,
  ene,
  ee_before_payments,
  ee_after_payments,
  ene_before_payments,
  ene_after_payments,
  count
};

// Its points are today and then each of the exposure's times at which anything can be owed.
class SetStatistics {
 public:
  // `shares` is the number of trades whose shares of the CVA are wanted, and `is_profiled` whether quantiles are.
  SetStatistics(const SetContext& set, const BookedSet& booked, const ExposureTerms& terms, PaymentsOnDate payments,
                std::size_t shares, bool is_profiled);

  PanelTask task(std::span<const PanelProgram> trades) const;

  std::size_t point_count() const { return point_count_; }

  // Among the sums.
  static u32 first_word(std::size_t point, ExposureMean mean);
  u32 first_word_of_share(std::size_t trade) const;

 private:
  // On one side of a date's payments.
  struct Uncovered {
    Expr amount;         // V - C
    Expr covered_share;  // of the value at the margin call
  };

  std::size_t valuation_at(double time) const;
  Uncovered uncovered(PathPoint& now, bool counts_payments) const;
  void add_means(std::size_t point);
  void add_rows(std::size_t point);
  Expr discount(PathPoint& now) const;
  double time_of(std::size_t point) const { return point == 0 ? 0 : terms_.times[point - 1]; }

  const SetContext& set_;
  const BookedSet& booked_;
  const ExposureTerms& terms_;
  bool counts_payments_;
  std::size_t shares_;
  bool is_profiled_;
  std::size_t point_count_;
  PanelProgram program_;
};

}  // namespace lockstep
