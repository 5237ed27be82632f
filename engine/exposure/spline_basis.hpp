// The functions of a path's features from which a trade's value on one date is fitted.
#pragma once

#include "engine/exposure/pilot.hpp"
#include "engine/program/expr.hpp"

namespace lockstep {

// It has a quadratic spline in the first feature, another along the direction in which the value moves most, and low
// powers of the rest. The splines go on as straight lines, where a polynomial would run wild.
class SplineBasis {
 public:
  static constexpr std::size_t most_features = 12;

  SplineBasis() = default;  // only the constant

  // The features are in order of importance. `paths` is the number that it will be fitted on.
  SplineBasis(std::span<const PilotRow> features, const PilotRow& target, double paths);

  // The functions come in layers, each finer than the last. These are their counts up to the end of each.
  const std::vector<u32>& layers() const { return layers_; }
  u32 size() const { return layers_.back(); }
  std::optional<std::size_t> first_unseen() const { return first_unseen_; }  // of the features that it has no room for

  std::vector<Expr> at(std::span<const Expr> features) const;

 private:
  struct Axis {
    std::size_t feature;
    double centre, scale;
    double lowest, highest;  // on the pilot's paths, in standard deviations
  };

  std::vector<PilotRow> choose_axes(std::span<const PilotRow> features);
  std::vector<Expr> functions(std::span<const Expr> features, std::vector<u32>& layers) const;

  std::vector<Axis> axes_;
  std::vector<double> direction_;  // a weight for each axis, or none
  std::vector<double> first_knots_, direction_knots_;
  std::vector<u32> layers_ = {1};
  std::optional<std::size_t> first_unseen_;
};

}  // namespace lockstep
