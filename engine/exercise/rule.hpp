// When to exercise, as training has found it.
#pragma once

#include <optional>
#include <vector>

namespace lockstep {

struct Rule {
  using ByDate = std::vector<double>;

  std::vector<ByDate> centres, scales;  // of each feature
  std::vector<ByDate> weights;          // of each term; an infinite first one forbids exercise, or forces it

  // Where one price is all that matters, the rule is to exercise while the log of the level lies within these.
  ByDate lowest, highest;

  std::optional<double> continuation_today;  // if exercise today would pay
  bool exercises_today = false;

  bool operator==(const Rule&) const = default;
};

}  // namespace lockstep
