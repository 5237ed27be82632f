// As section 4.16 of the 2006 ISDA definitions has them.
#include "engine/market/day_count.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace lockstep {
namespace {

double in_thirty_day_months(Date from, Date to, bool is_european) {
  const int first = std::min<int>(static_cast<unsigned>(from.day()), 30);
  int last = static_cast<int>(static_cast<unsigned>(to.day()));
  if (last == 31 && (is_european || first == 30)) last = 30;
  const std::chrono::months months = to.year() / to.month() - from.year() / from.month();
  return static_cast<double>(30 * months.count() + last - first) / 360;
}

double share_of_its_year(Date date) {
  return static_cast<double>((Day(date) - Day(date.year() / 1 / 1)).count()) / (date.year().is_leap() ? 366 : 365);
}

}  // namespace

double year_fraction(DayCount count, double start, double end, const Clock& clock) {
  if (count == DayCount::actual_360) return (end - start) * Calendar::days_per_year / 360;
  if (count == DayCount::actual_365 || !clock.has_dates()) return end - start;
  const Date from = clock.calendar()->nearest_day(start);
  const Date to = clock.calendar()->nearest_day(end);
  if (count != DayCount::actual_actual) return in_thirty_day_months(from, to, count == DayCount::thirty_e_360);
  return static_cast<double>((to.year() - from.year()).count()) + (share_of_its_year(to) - share_of_its_year(from));
}

void read(const Value& value, DayCount& count) {
  static const std::map<std::string, DayCount> spellings = {
      {"act365", DayCount::actual_365},   {"act365f", DayCount::actual_365},   {"act365fixed", DayCount::actual_365},
      {"act360", DayCount::actual_360},   {"30360", DayCount::thirty_360},     {"30360bondbasis", DayCount::thirty_360},
      {"30e360", DayCount::thirty_e_360}, {"actact", DayCount::actual_actual}, {"actactisda", DayCount::actual_actual}};
  if (!value.expect(Value::Kind::text, "a day count")) return;
  std::string plain = as_keyword(value.text());
  std::erase_if(plain, [](char c) { return std::string_view("_/()").find(c) != std::string_view::npos; });
  boost::replace_all(plain, "actual", "act");
  boost::replace_all(plain, "thirty", "30");
  if (const auto found = spellings.find(plain); found != spellings.end()) return void(count = found->second);
  value.fail(fmt::format("{} is not one of act/365, act/360, 30/360, 30E/360 and act/act", in_quotes(value.text())));
}

}  // namespace lockstep
