// Seeded random trades on one asset, each written both as a job and for the grid solver.
#pragma once

#include <string>

#include "tests/support/grid_solver.hpp"

namespace lockstep::test {

struct GridCase {
  GridMarket market;
  GridTrade trade;
  std::string instrument;  // the inside of a map
  int steps_per_year = 252;
  double intrinsic_today = 0;  // if it may be exercised today

  std::string job() const;
  GridRisk solve() const;
};

// With exercise today, at equal steps, and just before each dividend.
GridCase american_case(const GridMarket& market, bool is_call, double strike, double expiry, int steps_per_year = 252);
GridCase bermudan_case(const GridMarket& market, bool is_call, double strike, double expiry, int dates);
// It pays 100 in all if the price is at or above `level` on every date.
GridCase range_accrual_case(const GridMarket& market, double level, double expiry, int dates);

struct NoteTerms {
  double expiry;
  int dates;
  double call_level, coupon_level, knock_in, coupon = 0.04;
};
// With memory, and a knock-in at expiry.
GridCase note_case(const GridMarket& market, const NoteTerms& terms);
// Its coupon and its call are at one level, in events of their own.
GridCase scripted_note_case(const GridMarket& market, double level, double expiry, int dates);

GridCase random_case(unsigned seed);

}  // namespace lockstep::test
