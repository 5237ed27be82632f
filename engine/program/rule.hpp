// When to exercise.
#pragma once

#include <optional>
#include <variant>
#include <vector>

namespace lockstep {

using ByDate = std::vector<double>;

// For a call or a put on one asset: exercise while the log of the level lies within an interval.
struct BoundaryRule {
  // Where the vol is random, the interval's ends are given at these, and are linear between them. Otherwise there is
  // one.
  std::vector<double> vols;
  std::vector<ByDate> lowest, highest;  // on a date, an end is infinite at all vols or at none

  bool operator==(const BoundaryRule&) const = default;
};

// For any other right: exercise where that gains more than a regression expects of holding on.
struct RegressionRule {
  std::vector<ByDate> centres, scales;  // of each feature
  std::vector<ByDate> weights;          // of each basis function; an infinite first one forbids exercise, or forces it

  // A call or a put knows these beforehand, and leaves them out.
  ByDate floors = {};  // 0 where holding on cost its party nothing on any training path, and otherwise a hopeless loss
  double unit = 0;     // a typical size of what is at stake

  bool operator==(const RegressionRule&) const = default;
};

struct Rule {
  std::variant<BoundaryRule, RegressionRule> form;
  std::optional<double> continuation_today = {};  // the trade's value if held, where ending it today could pay
  bool exercises_today = false;

  const BoundaryRule* boundary() const { return std::get_if<BoundaryRule>(&form); }
  const RegressionRule* regression() const { return std::get_if<RegressionRule>(&form); }

  bool operator==(const Rule&) const = default;
};

}  // namespace lockstep
