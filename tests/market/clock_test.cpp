// Tenors, schedules and rolls.
#include "engine/market/clock.hpp"

#include <gmock/gmock.h>

namespace lockstep {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using Unit = Tenor::Unit;

class Dates : public testing::Test {
 protected:
  std::vector<std::string> dates(const Schedule& schedule, Date end) {
    std::vector<std::string> days;
    for (const double time : clock.times(schedule, 0, clock.years(end, place), place))
      days.push_back(clock.describe(time));
    return days;
  }

  Faults faults;
  Place place{faults, "schedule"};
  Clock clock{Calendar(2026y / 1 / 31, {2026y / 3 / 31})};
};

TEST_F(Dates, ATenorIsClampedToTheEndOfItsMonth) {
  EXPECT_EQ(clock.years(Tenor{1, Unit::months}, place), 28 / 365.0);
  EXPECT_EQ(clock.years(Tenor{-2, Unit::months}, place), -62 / 365.0);
  EXPECT_EQ(Clock().years(Tenor{6, Unit::months}, place), 0.5);
  EXPECT_EQ(Clock().years(Tenor{2, Unit::weeks}, place), 14 / 365.0);
}

TEST(Times, AreNamedAsTheyCanBeTypedBack) {
  EXPECT_EQ(Clock().describe(0.25), "time 0.25");
  EXPECT_EQ(Clock().describe(-1.0 / 12), "-1M");
  EXPECT_EQ(Clock().describe(10.0 / 365), "10D");
  EXPECT_EQ(Clock().describe(1.0 / 7), "time 0.1428571429");
}

TEST_F(Dates, PeriodsRollToBusinessDaysButTheEndStays) {
  const auto monthly = [&](Roll roll) {
    return dates(Every{.period = Tenor{1, Unit::months}, .roll = roll}, 2026y / 4 / 5);
  };
  EXPECT_THAT(monthly(Roll::following), ElementsAre("2026-03-02", "2026-04-01", "2026-04-05"));
  EXPECT_THAT(monthly(Roll::modified_following), ElementsAre("2026-02-27", "2026-03-30", "2026-04-05"));
  EXPECT_THAT(monthly(Roll::preceding), ElementsAre("2026-02-27", "2026-03-30", "2026-04-05"));
  EXPECT_THAT(monthly(Roll::none), ElementsAre("2026-02-28", "2026-03-31", "2026-04-05"));
}

TEST_F(Dates, DaysThatRollTogetherCountOnce) {
  EXPECT_THAT(dates(Every{.period = Tenor{1, Unit::days}, .start = Date(2026y / 2 / 5)}, 2026y / 2 / 10),
              ElementsAre("2026-02-06", "2026-02-09", "2026-02-10"));
}

TEST_F(Dates, ACountDividesEvenlyAndAListIsSorted) {
  EXPECT_THAT(clock.times(Count{.count = 4, .start = -1.0}, 0, 1, place), ElementsAre(-0.5, 0, 0.5, 1));
  EXPECT_THAT(clock.times(std::vector<Time>{1.0, 0.5}, 0, 1, place), ElementsAre(0.5, 1));
  EXPECT_TRUE(faults.empty());
  clock.times(std::vector<Time>{0.5, 0.5 + 1e-10}, 0, 1, place);
  EXPECT_THAT(faults.list().at(0).cause, testing::HasSubstr("twice"));
}

TEST_F(Dates, BetweenMonthEndsAScheduleKeepsToThem) {
  Every every = {.period = Tenor{3, Unit::months}, .start = Date(2026y / 6 / 30)};
  EXPECT_THAT(dates(every, 2026y / 12 / 31), ElementsAre("2026-09-30", "2026-12-31"));
  EXPECT_THAT(dates(every, 2027y / 1 / 15), ElementsAre("2026-09-30", "2026-12-30", "2027-01-15"));
  every.end_of_month = true;
  EXPECT_THAT(dates(every, 2027y / 1 / 15), ElementsAre("2026-09-30", "2026-12-31", "2027-01-15"));
  every.end_of_month = false;
  EXPECT_THAT(dates(every, 2026y / 12 / 31), ElementsAre("2026-09-30", "2026-12-30", "2026-12-31"));
  EXPECT_TRUE(faults.empty());
  dates(Every{.period = Tenor{3, Unit::months}, .start = Date(2026y / 6 / 15), .end_of_month = true}, 2026y / 12 / 31);
  EXPECT_THAT(message(faults.list()), testing::HasSubstr("before the last business day of that month"));
}

}  // namespace
}  // namespace lockstep
