// A structured-products desk's book: live worst-of notes, barriers, Asians and Americans, on 40 smiles with cash
// dividends.
#pragma once

#include <fmt/ranges.h>

#include <array>
#include <chrono>
#include <cmath>
#include <map>
#include <random>

namespace lockstep::bench {

class DeskBook {
 public:
  static constexpr int stocks = 40;

  // `settings` are lines of the job.
  std::string text(int trades, std::string_view settings) {
    std::string all = head(settings) + "instruments:\n";
    for (int i = 0; i < trades; ++i) {
      std::vector<std::string> entries;
      for (const auto& [key, value] : trade(i)) entries.push_back(fmt::format("{}: {}", key, value));
      all += fmt::format("  - {{{}}}\n", fmt::join(entries, ", "));
    }
    return all;
  }

  // The same job, and the table that it names book.csv.
  std::pair<std::string, std::string> text_and_table(int trades, std::string_view settings) {
    const std::array columns = {"type",           "underlying", "initial",      "notional", "expiry",   "observations",
                                "autocall_level", "coupon",     "coupon_level", "memory",   "knock_in", "quantity",
                                "strike",         "option",     "fixings",      "knock",    "lower",    "monitoring"};
    const std::string job = head(settings) + "instruments: book.csv\n";
    std::string table = fmt::format("{}\n", fmt::join(columns, ","));
    for (int i = 0; i < trades; ++i) {
      Terms terms = trade(i);
      for (const char* column : columns) {
        const std::string& cell = terms[column];
        table += cell.find(',') == std::string::npos ? cell + "," : fmt::format("\"{}\",", cell);
      }
      table.back() = '\n';
    }
    return {job, table};
  }

 private:
  using Terms = std::map<std::string_view, std::string>;

  std::string head(std::string_view settings) {
    std::string all = fmt::format(
        "valuation_date: {}\n{}"
        "market:\n  rate: {{1Y: 3%, 5Y: 3.3%}}\n  correlation: 0.5\n  assets:\n",
        weekday_after(0), settings);
    for (int i = 0; i < stocks; ++i) all += fmt::format("    S{}: {}\n", i, stock());
    return all;
  }

  Terms trade(int i) { return i % 20 < 14 ? note() : option(i % 20 - 14); }

  int whole(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }
  double real(double least, double most) { return least + (most - least) * whole(0, 1000) / 1000; }

  // Today is a Monday.
  static std::string weekday_after(int days) {
    using namespace std::chrono;
    const year_month_day date = sys_days(2026y / June / 15) + std::chrono::days(days % 7 < 5 ? days : days / 7 * 7 + 7);
    return fmt::format("{}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
  }

  // The smile is SSVI (Gatheral and Jacquier 2014), with a correlation of -0.5.
  std::string stock() {
    const double spot = spots_.emplace_back(whole(20, 400));
    const double vol = real(0.18, 0.4);
    const std::array expiries = {0.25, 0.5, 1.0, 2.0, 3.0, 5.0};
    std::vector<double> strikes;
    for (const int percent : {50, 60, 70, 80, 90, 100, 110, 120, 135, 150}) strikes.push_back(spot * percent / 100);
    std::vector<std::vector<double>> vols;
    for (const double expiry : expiries) {
      std::vector<double>& row = vols.emplace_back();
      for (const double strike : strikes) {
        const double x = (std::log(strike / spot) - 0.01 * expiry) / (2 * vol * std::sqrt(expiry));
        row.push_back(vol * std::sqrt((1 - x / 2 + std::sqrt(x * x - x + 1)) / 2));
      }
    }
    std::vector<std::string> dividends;
    for (int day = whole(5, 179); dividends.size() < 10; day += 182)
      dividends.push_back(fmt::format("{}: {}", weekday_after(day), spot / 100));
    return fmt::format(
        "{{spot: {}, dividends: {{{}}}, model: {{type: local_vol, surface: {{expiries: {}, strikes: {}, vols: {}}}}}}}",
        spot, fmt::join(dividends, ", "), expiries, strikes, vols);
  }

  // On two to four stocks, with one to three years left. Three in five watch their knock-in daily.
  Terms note() {
    std::map<std::string, double> initials;
    for (const std::size_t count = 2 + whole(0, 1) + whole(0, 1); initials.size() < count;) {
      const int index = whole(0, stocks - 1);
      initials[fmt::format("S{}", index)] = spots_[index] * real(0.9, 1.15);
    }
    std::vector<std::string> names;
    std::vector<std::string> levels;
    levels.reserve(initials.size());
    for (const auto& [name, level] : initials) levels.push_back(fmt::format("{}: {}", names.emplace_back(name), level));
    std::vector<std::string> dates(whole(4, 12));
    int day = whole(3, 87) - 91;
    for (std::string& date : dates) date = weekday_after(day += 91);
    const double coupon = real(0.015, 0.03);
    const bool has_memory = whole(0, 1) == 1;
    const bool is_daily = whole(1, 5) <= 3;
    return {{"type", "autocallable"},
            {"underlying", fmt::format("{{worst_of: [{}]}}", fmt::join(names, ", "))},
            {"initial", fmt::format("{{{}}}", fmt::join(levels, ", "))},
            {"notional", "1e6"},
            {"expiry", dates.back()},
            {"observations", fmt::format("[{}]", fmt::join(dates, ", "))},
            {"autocall_level", "1"},
            {"coupon", fmt::to_string(coupon)},
            {"coupon_level", "0.7"},
            {"memory", fmt::to_string(has_memory)},
            {"knock_in", is_daily ? "{level: 0.6, monitoring: {every: 1D}, touched: false}" : "{level: 0.6}"}};
  }

  // Of six, three are barriers, two are Asians and one is an American.
  Terms option(int which) {
    const int index = whole(0, stocks - 1);
    const double strike = spots_[index] * real(0.9, 1.1);
    Terms terms = {{"underlying", fmt::format("S{}", index)},
                   {"quantity", "1000"},
                   {"strike", fmt::to_string(strike)},
                   {"expiry", weekday_after(whole(60, 699))},
                   {"option", which == 5 ? "put" : "call"}};
    if (which == 5) {
      terms["type"] = "american";
    } else if (which >= 3) {
      terms.insert({{"type", "asian"}, {"fixings", "{every: 1W}"}});
    } else {
      terms.insert({{"type", "barrier"},
                    {"knock", "out"},
                    {"lower", fmt::to_string(0.85 * spots_[index])},
                    {"monitoring", "continuous"}});
    }
    return terms;
  }

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): the same book every time
  std::vector<double> spots_;
};

}  // namespace lockstep::bench
