// Sets the atoms apart, and bins the rest.
#include "engine/page/histogram.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep {
namespace {

constexpr double atom_share = 0.02;
constexpr double same_value = 1e-12;  // relative; sums of the same payments may differ by rounding
constexpr double tail_share = 0.002;
constexpr double most_bins = 48;

double quantile(const std::vector<double>& sorted, double share) {
  return sorted[std::lround(share * static_cast<double>(sorted.size() - 1))];
}

// Returns the values that are left.
std::vector<double> take_atoms(const std::vector<double>& sorted, Histogram& histogram) {
  std::vector<double> rest;
  const double least = std::max(2.0, atom_share * static_cast<double>(sorted.size()));
  for (auto first = sorted.begin(); first != sorted.end();) {
    const auto end = std::upper_bound(first, sorted.end(), *first + same_value * std::abs(*first));
    if (static_cast<double>(end - first) >= least) {
      histogram.atoms.push_back({*first, static_cast<std::size_t>(end - first)});
    } else {
      rest.insert(rest.end(), first, end);
    }
    first = end;
  }
  return rest;
}

void fill_bins(const std::vector<double>& sorted, Histogram& histogram) {
  // A tail is cut only where it would take much of the axis.
  const double low = quantile(sorted, tail_share);
  const double high = quantile(sorted, 1 - tail_share);
  const double slack = high > low ? (high - low) / 5 : INFINITY;
  histogram.low = low - sorted.front() > slack ? low : sorted.front();
  histogram.high = sorted.back() - high > slack ? high : sorted.back();
  const double bins = std::min(std::ceil(2 * std::sqrt(static_cast<double>(sorted.size()))), most_bins);
  histogram.bins.resize(static_cast<std::size_t>(bins));
  for (const double value : sorted) {
    if (value < histogram.low) {
      ++histogram.below;
    } else if (value > histogram.high) {
      ++histogram.above;
    } else {
      const double share = (value - histogram.low) / (histogram.high - histogram.low);
      ++histogram.bins[share < 1 ? static_cast<std::size_t>(share * bins) : histogram.bins.size() - 1];
    }
  }
}

}  // namespace

Histogram histogram_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  Histogram histogram;
  histogram.count = values.size();
  for (const double share : {0.0, 0.05, 0.5, 0.95, 1.0}) histogram.percentiles.push_back(quantile(values, share));
  const std::vector<double> rest = take_atoms(values, histogram);
  if (rest.empty()) return histogram;
  if (rest.front() < rest.back()) {
    fill_bins(rest, histogram);
  } else {
    histogram.atoms.push_back({rest.front(), rest.size()});
  }
  return histogram;
}

}  // namespace lockstep
