// The terms of each type of instrument. docs/instruments.md says what each one pays.
//
// `start` is when a trade's life began, and so where its schedules and its continuous monitoring start.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "lockstep/quotes.hpp"

namespace lockstep {

struct Floating {};
using Strike = std::variant<double, Floating>;

// With neither, from the trade's start to its expiry.
struct Continuous {
  std::optional<Time> start = {};
  std::optional<Time> end = {};
};
using Monitoring = std::variant<Schedule, Continuous>;

// When an option may be exercised before its expiry.
struct AnyTime {};
using ExerciseTimes = std::variant<Schedule, AnyTime>;

enum class Party : std::uint32_t { holder, issuer };

struct European {
  static constexpr std::string_view type = "european";
  Option option = Option::call;
  double strike = unset;
  Time expiry = {};
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
};

struct Digital {
  static constexpr std::string_view type = "digital";
  enum class Pays { cash, asset };
  Option option = Option::call;
  double strike = unset;
  Time expiry = {};
  Pays pays = Pays::cash;
  std::optional<double> cash = {};  // 1, if not given
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
};

struct Asian {
  static constexpr std::string_view type = "asian";
  enum class Average { arithmetic, geometric };
  Option option = Option::call;
  Strike strike = unset;
  Time expiry = {};
  Schedule fixings = {};
  Average average = Average::arithmetic;
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
};

struct Barrier {
  static constexpr std::string_view type = "barrier";
  enum class Knock { in, out };
  enum class RebatePaid { at_hit, at_expiry };
  Option option = Option::call;
  double strike = unset;
  Time expiry = {};
  Knock knock = Knock::out;
  std::optional<double> lower = {};
  std::optional<double> upper = {};
  Monitoring monitoring = {};
  std::optional<bool> touched = {};  // before today; if given, past monitoring dates need no fixings
  double rebate = 0;
  std::optional<RebatePaid> rebate_paid = {};
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
  std::optional<ExerciseTimes> exercise = {};
};

struct Lookback {
  static constexpr std::string_view type = "lookback";
  Option option = Option::call;
  Strike strike = unset;
  Time expiry = {};
  Monitoring monitoring = {};
  std::optional<double> extreme = {};  // so far; if given, past monitoring dates need no fixings
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
};

struct ForwardStart {
  static constexpr std::string_view type = "forward_start";
  Option option = Option::call;
  Time start = {};
  Time expiry = {};
  double moneyness = 1;
  std::optional<Time> payment = {};
};

struct Cliquet {
  static constexpr std::string_view type = "cliquet";
  std::optional<Time> start = {};
  Schedule resets = {};
  Time expiry = {};
  double notional = unset;
  std::optional<double> local_floor = {};
  std::optional<double> local_cap = {};
  std::optional<double> global_floor = {};
  std::optional<double> global_cap = {};
  std::optional<Time> payment = {};
};

struct VarianceSwap {
  static constexpr std::string_view type = "variance_swap";
  std::optional<Time> start = {};
  Schedule fixings = {};
  Time expiry = {};
  double strike = unset;                     // a vol
  double notional = unset;                   // for 1.00 of variance
  std::optional<double> annualisation = {};  // 252 for daily fixings; required for others
  std::optional<Time> payment = {};
  std::optional<bool> adjust_dividends = {};  // required if a cash dividend falls in its life
};

// One number for all observations, or one for each.
using PerObservation = std::variant<double, std::vector<double>>;

struct KnockIn {
  double level = unset;
  std::optional<Monitoring> monitoring = {};  // at expiry only, if not given
  std::optional<bool> touched = {};
};

struct Autocallable {
  static constexpr std::string_view type = "autocallable";
  double notional = unset;
  Time expiry = {};
  Schedule observations = {};
  PerObservation autocall_level = unset;  // left so, the note has no autocall
  std::uint64_t first_call = 1;
  PerObservation coupon = unset;
  PerObservation coupon_level = unset;
  bool memory = false;
  std::optional<KnockIn> knock_in = {};
  double put_strike = 1;
  std::uint64_t payment_lag = 0;  // business days
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
  bool issuer_call = false;
};

// docs/scripts.md describes the language.
struct Script {
  static constexpr std::string_view type = "script";
  struct Event {
    Schedule at = {};
    std::string statements = {};
    std::optional<Schedule> payment = {};           // a time for each of `at`
    std::optional<std::uint64_t> payment_lag = {};  // or business days after each
    std::map<std::string, PerObservation> with = {};
  };
  // Statements read a time as years from today. Text is an asset's name, for spot, lowest and highest.
  using Parameter = std::variant<double, Time, std::string>;
  std::map<std::string, double> state = {};
  std::vector<Event> events = {};
  std::optional<Time> expiry = {};
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
  std::map<std::string, Parameter> parameters = {};
};

struct Bermudan {
  static constexpr std::string_view type = "bermudan";
  Option option = Option::call;
  double strike = unset;
  Time expiry = {};
  Schedule exercise = {};  // the expiry is always one of its times
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
};

struct American {
  static constexpr std::string_view type = "american";
  Option option = Option::call;
  double strike = unset;
  Time expiry = {};
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
};

struct Touch {
  static constexpr std::string_view type = "touch";
  using Knock = Barrier::Knock;
  using Paid = Barrier::RebatePaid;
  Knock knock = Knock::in;
  std::optional<double> lower = {};
  std::optional<double> upper = {};
  Monitoring monitoring = {};
  Time expiry = {};
  double cash = 1;
  std::optional<Paid> paid = {};  // required for a knock-in
  std::optional<bool> touched = {};
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
};

struct Forward {
  static constexpr std::string_view type = "forward";
  double strike = unset;
  Time expiry = {};
  std::optional<Time> payment = {};
  std::optional<Time> start = {};
};

struct Overnight {};

// Interest on a notional, paid at the end of each period.
struct Leg {
  enum class Exchange { none, start_and_end, end };
  double notional = unset;  // above 0, it receives the interest
  std::variant<double, Floating, Overnight> rate = unset;
  Schedule periods = {};                     // their ends
  std::optional<std::string> currency = {};  // the trade's, if not given
  double spread = 0;
  DayCount day_count = DayCount::actual_365;
  Exchange exchange = Exchange::none;  // of the notional
};

struct Swap {
  static constexpr std::string_view type = "swap";
  std::vector<Leg> legs = {};
  std::optional<Time> start = {};
};

// A call or a put on each period's floating rate.
template <Option side>
struct CapOrFloor {
  static constexpr std::string_view type = side == Option::call ? "cap" : "floor";
  double notional = unset;
  double strike = unset;
  Schedule periods = {};
  DayCount day_count = DayCount::actual_365;
  std::optional<Time> start = {};
};

using Cap = CapOrFloor<Option::call>;
using Floor = CapOrFloor<Option::put>;

struct Swaption {
  static constexpr std::string_view type = "swaption";
  enum class Settlement { physical, cash };
  std::vector<Leg> legs = {};
  Schedule exercise = {};
  Settlement settlement = Settlement::physical;
  std::optional<Time> start = {};
};

using Terms = std::variant<European, Digital, Asian, Barrier, Lookback, ForwardStart, Cliquet, VarianceSwap,
                           Autocallable, Script, Bermudan, American, Touch, Forward, Swap, Cap, Floor, Swaption>;

}  // namespace lockstep
