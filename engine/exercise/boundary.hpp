// Reduces a rule with one factor to an interval on each date, so that following it needs no basis.
#pragma once

#include "engine/cpu/calculator.hpp"
#include "engine/exercise/features.hpp"

namespace lockstep {

class BoundaryFinder {
 public:
  // The rule has its scaling.
  BoundaryFinder(const Features& features, const Rule& rule, const Stages& stages);

  // Given the rule's weights on a date, sets its lowest and highest level there.
  void find(std::size_t date, Rule& rule);

 private:
  const Features& features_;
  Pool pool_;
  Event margin_;  // of exercise over holding on; its last columns are the weights
  Calculator calculator_;
};

}  // namespace lockstep
