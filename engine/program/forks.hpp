// Smooths a script by running it twice on each path, both times exactly: as it is, and with one comparison that is
// nearly a tie turned the other way. The value is a blend of the two.
#pragma once

#include "engine/program/smoothing.hpp"

namespace lockstep {

// Which of a path's near ties is turned.
enum class Fork {
  // The value is then continuous but for rare paths, which suits bumps: they see the other steps for themselves.
  closest,
  // One at random, which counts for all of them. The derivative on a path then has the right mean, however often the
  // script compares, which suits adjoints.
  sampled,
};

// The sites may be those of the same trade in another market.
Payoff forked(const Payoff& payoff, const Sites& sites, Fork fork, Pool& pool);

}  // namespace lockstep
