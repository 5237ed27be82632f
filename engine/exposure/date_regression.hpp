// Fits what a trade has still to fix after one date to what a path shows on that date.
#pragma once

#include "engine/exposure/layered_fit.hpp"
#include "engine/exposure/spline_basis.hpp"

namespace lockstep {

// Of a path, as expressions or on the pilot's paths.
template <class Value>
struct PathOnDate {
  Value is_running;  // its right has not been used
  Value is_over;     // see Ending
  Value realised;    // what it goes on to fix, valued on the date
  Value weight;      // that turns the set's measure into that of the trade's currency
  std::vector<Value> features;
};

// Paths that have been knocked in, knocked out or called have values of another shape. Each such regime has its own
// fit.
class DateRegression {
 public:
  DateRegression(const PathOnDate<PilotRow>& pilot, bool can_be_over, double training_paths);

  std::size_t regime_count() const { return regimes_.size(); }
  u32 sum_count(std::size_t regime) const;
  std::optional<std::size_t> first_unseen() const;  // see SplineBasis

  // For a call of the kind `regress`.
  std::vector<Expr> rows(std::size_t regime, const PathOnDate<Expr>& path) const;

  // From the sums of those rows, and from the rows on the pilot's paths. The squares are in the trade's currency.
  FitSquares fit(std::size_t regime, std::span<const i64> sums, std::span<const PilotRow> pilot);

  Expr value(const PathOnDate<Expr>& path) const;
  std::vector<Expr> refit_moves(const PathOnDate<Expr>& path) const;  // what each adds to that

 private:
  struct Split {
    std::optional<std::size_t> feature;  // or else whether the path is over
    double threshold;
    bool is_above;
  };

  struct Regime {
    std::vector<Split> splits;
    SplineBasis basis = {};
    double unit = 1;
    double lowest = -infinity(), highest = infinity();  // of what is realised
    std::optional<LayeredFit> fit = {};                 // in units

    Expr holds(const PathOnDate<Expr>& path) const;
    std::vector<Expr> functions(const PathOnDate<Expr>& path) const;  // that the fit may need
    Expr weighed(std::span<const double> weights, std::span<const Expr> functions) const;
    Expr bounded(Expr fitted) const;
  };

  void divide(const PathOnDate<PilotRow>& pilot, const std::vector<Split>& splits, int flags_left);
  void add_regime(const PathOnDate<PilotRow>& pilot, std::vector<Split> splits);

  double paths_per_pilot_path_;
  std::vector<Regime> regimes_;
};

}  // namespace lockstep
