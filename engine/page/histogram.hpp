// The distribution of a payoff, in a form that a chart can show.
#pragma once

#include <cstddef>
#include <vector>

namespace lockstep {

// A payoff often has the same value on many paths, such as 0. Those would dwarf the bins, and so stand apart.
struct Histogram {
  struct Atom {
    double value;
    std::size_t count;
  };

  std::size_t count = 0;            // in all
  std::vector<double> percentiles;  // 0, 5, 50, 95 and 100
  std::vector<Atom> atoms;
  double low = 0, high = 0;          // the bins' outer edges
  std::vector<std::size_t> bins;     // of equal widths; none if the atoms are all there is
  std::size_t below = 0, above = 0;  // in long tails, beyond the bins
};

// `values` are finite, and there is at least one.
Histogram histogram_of(std::vector<double> values);

}  // namespace lockstep
