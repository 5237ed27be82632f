// The terms of each type of instrument. docs/instruments.md says what each one pays.
#pragma once

#include <string_view>

#include "lockstep/time.hpp"

namespace lockstep {

enum class Option { call, put };

struct Floating {};
using Strike = std::variant<double, Floating>;

struct Continuous {};
using Monitoring = std::variant<Schedule, Continuous>;

struct European {
  static constexpr std::string_view type = "european";
  Option option = Option::call;
  double strike = unset;
  Time expiry = {};
  std::optional<Time> payment = {};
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
};

using Terms = std::variant<European, Digital, Asian, Barrier>;

}  // namespace lockstep
