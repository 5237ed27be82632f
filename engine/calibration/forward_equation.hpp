// Dupire's forward equation over one span, for the time values of options at all strikes, on a forward of 1.
//
// Differences in the strike keep the forward exactly. Steps in time are Lawson and Swayne's: two implicit ones, and an
// extrapolation that makes them of second order. With implicit steps alone, a fitted vol would suit the grid and not
// the paths.
#pragma once

#include <array>

#include "models/common/fitted_vol.hpp"

namespace lockstep {

// Strikes at equal steps of asinh(moneyness / width), with one at the forward.
class StrikeGrid {
 public:
  // A time value between the strikes, as a constant plus weights of four of those at them.
  struct Stencil {
    u32 first = 0;
    std::array<double, 4> weights = {};
    double constant = 0;

    double change(const double* changes, std::size_t stride = 1) const;
    double value(std::span<const double> values) const { return constant + change(values.data()); }
    void pull_back(double adjoint, std::span<double> adjoints) const;
  };

  // It reaches the two moneynesses.
  StrikeGrid(double width, double lowest, double highest);

  std::size_t size() const { return strikes_.size(); }
  u32 centre() const { return centre_; }
  const std::vector<double>& strikes() const { return strikes_; }
  const std::vector<double>& moneyness() const { return moneyness_; }

  Stencil stencil(double strike) const;  // beyond the grid, the time value is 0

 private:
  u32 centre_;
  std::vector<double> moneyness_, strikes_;
};

class ForwardEquation {
 public:
  ForwardEquation(StrikeGrid grid, const VolKnots& knots, double duration, u32 steps);

  const StrikeGrid& grid() const { return grid_; }
  const VolKnots& knots() const { return knots_; }

  // Takes time values from the span's start to its end. `slopes`, if it is given, gets a row for each strike of their
  // derivatives by the logs of the vols.
  void solve(std::span<const double> log_vols, std::vector<double>& values,
             std::vector<double>* slopes = nullptr) const;

  // Takes the adjoints of the values from the end to the start.
  void pull_back(std::span<const double> log_vols, std::vector<double>& adjoints) const;

 private:
  class ImplicitStep;

  StrikeGrid grid_;
  VolKnots knots_;
  std::vector<VolKnots::Position> positions_;  // of each strike
  double duration_;
  u32 steps_;
};

}  // namespace lockstep
