// What a model declares for the host: how to set its steps up, and what planning, risk and exercise may ask of it.
//
// Its class derives from DiffusionOf, and is made from its public struct and its CheckedQuotes. Times are years from
// today. The defaults suit a model with no states and no tables; DiffusionOf refuses to compile one that needs more.
#pragma once

#include <memory>
#include <optional>

#include "models/common/curve.hpp"
#include "models/common/fitted_vol.hpp"
#include "models/common/implied_surface.hpp"
#include "models/process/asset_rates.hpp"
#include "models/process/chain_rule.hpp"
#include "models/process/particle_task.hpp"
#include "models/process/step_writer.hpp"

namespace lockstep {

// The parameters that are not plain numbers, with their times in years.
struct CheckedQuotes {
  Curve variance = Curve();  // the squares of a vol by time
  ImpliedSurface surface;    // likewise of a surface

  // For a local process on an asset with `quotes`.
  std::shared_ptr<const FittedVol> fitted_vol;
  ParticleRunner run_particles;
  TimedValue delay = {};  // for theta: the time at which particles start, and the forward's growth in logs up to that
};

// For a report. A model without a leverage has none.
struct VolChart {
  std::vector<double> local_vols = {}, leverages = {};
};

// What a trade asks of its time grid.
struct GridRequest {
  double steps_per_year;
  double end;
  bool is_continuous;  // it watches a bridge between the steps
  bool has_several_assets;
};

// Of a model whose one state is its variance, from today to a trade's end.
struct VolRange {
  double today, at_end;  // the roots of the variance and of its mean
  double deviation;      // of that root, at the end
};

// The variance to expect from some date on is exp(constant + the sum of each state times its loading).
struct VarianceForecast {
  double constant;
  std::vector<double> loadings;
};

// One that a path has no usable derivative by, so that `inputs` bumps it.
struct BumpedParameter {
  const char* key;
  double step;    // roughly; it may be below 0
  double margin;  // to the end of its range, the other way
};

class Diffusion;

struct ParticleDistribution {
  double particles = 0;
  std::vector<double> prices = {}, chances = {};  // the prices are deflated
  // Those that lie further out count at the outermost prices. The local vol values a put and a call struck there.
  Pair<double> tails = {};
};

// The adjoints of a model's tables, taken back as far as is needed to follow a perturbation of its quotes.
class TableAdjoints {
 public:
  virtual ~TableAdjoints() = default;
  virtual void add_along(const Diffusion& perturbed, ChainRule& chain) const = 0;
  // Of a FittedVol: by the log of each knot's vol, span by span, as far as the trade reaches.
  virtual std::vector<Binned> by_knots() const { return {}; }
};

using InParallel = std::function<void(std::size_t count, const std::function<void(std::size_t)>&)>;

// The derivatives of a model's tables by what they are made from, which all trades on the asset share.
class TableSlopes {
 public:
  struct Sums {
    std::span<const PlacedTable> tables;
    std::function<Binned(u64 position)> adjoint_at;  // of a number among the asset's tables
    InParallel in_parallel;
  };

  virtual ~TableSlopes() = default;
  virtual std::unique_ptr<TableAdjoints> adjoints(const Sums& sums) const = 0;  // this must outlive them
};

class Diffusion {
 public:
  virtual ~Diffusion() = default;
  virtual std::unique_ptr<Diffusion> copy() const = 0;

  // Of the log of the price from today to `time`, roughly.
  virtual double variance(double time) const = 0;

  // Only where the log of the price has independent Gaussian steps: its variance by time.
  virtual const Curve* lognormal_variance() const { return nullptr; }

  // The time grid.
  virtual double steps_per_year(const GridRequest& request) const = 0;  // 0 where any step is exact
  virtual double least_steps_per_year() const { return 0; }             // without which its scheme is unsound
  virtual void add_knots(const GridRequest& /*request*/, std::vector<double>& /*knots*/) const {}
  // `steps` has those up to each knot from the one before. It may only raise them.
  virtual void add_steps(const GridRequest& /*request*/, std::span<const double> /*knots*/,
                         std::span<double> /*steps*/) const {}

  // The steps.
  virtual double step_cost() const = 0;  // roughly, in Black-Scholes steps
  virtual void write_steps(const StepWriter& writer) const = 0;
  // A bound on the size of the log return over steps that it has written, given one on the shocks.
  virtual double largest_log_return(const StepWriter& /*writer*/, double /*largest_shock*/) const { return infinity(); }

  // A model with states.
  virtual std::vector<double> start() const = 0;  // DiffusionOf takes it from the model's start_states()
  // The variance of a lognormal whose tail is as heavy as that of this power of the price's growth. It may be infinite.
  virtual double tail_variance(double power, double start, double end) const {
    return power * power * max(variance(end) - variance(start), 0.0);
  }
  // Likewise for the tail of the realised variance up to `end`. A tail that falls exponentially counts as 0.
  virtual double realised_variance_tail(double /*end*/) const { return 0; }
  // Of the price's density, as a share of what its variance suggests.
  virtual double peak_width(double /*time*/) const { return 1; }

  // An exercise rule sees those states through one of these two. With the first, a lattice finds it for one asset.
  virtual std::optional<VolRange> vol_range(double /*end*/) const { return std::nullopt; }
  // For each of a trade's exercise dates, of which the last is its end. It has so many steps after today. With none,
  // a regression takes the first state for the variance.
  virtual std::vector<VarianceForecast> variance_forecasts(std::span<const double> /*dates*/,
                                                           std::size_t /*steps*/) const {
    return {};
  }
  // How long before today training paths may set out, and still hold today's states.
  virtual double longest_lead() const { return infinity(); }

  // A model with parameters that have path adjoints. The slopes are what its Adjoint reads.
  virtual void write_slopes(std::span<const double> times, StepColumn slopes) const = 0;
  virtual std::vector<BumpedParameter> bumped_parameters(double /*end*/) const { return {}; }

  // A model with tables.
  virtual const ImpliedSurface* surface() const { return nullptr; }  // that it was made from
  virtual std::size_t extend_tables(double /*end*/) { return 0; }    // returns the bytes that this has added
  virtual std::size_t table_bytes(double /*end*/) const { return 0; }
  // Its quotes are only a perturbation of that model's, so its tables need no values. That model must outlive it.
  virtual void outline_on(const Diffusion& /*base*/) {}
  // The model must outlive the result.
  virtual std::unique_ptr<TableSlopes> table_slopes(const InParallel& /*in_parallel*/) const { return nullptr; }
  // At a time that its tables reach.
  virtual VolChart chart(double /*time*/, std::span<const double> /*deflated_prices*/) const { return {}; }

  // A local vol, which must meet its quotes under random rates. The first comes before its tables are extended. The
  // second is by how much it then misses them up to `end`, in variance times time.
  virtual void allow_for(const AssetRates& /*rates*/) {}
  virtual double excess_variance(double /*end*/) const { return 0; }

  // A model whose tables come from particles, which start CheckedQuotes::delay from today.
  virtual bool has_particles() const { return false; }
  // At a quoted expiry. It has no prices unless the tables reach past that.
  virtual ParticleDistribution particles_at(double /*expiry*/) const { return {}; }
};

}  // namespace lockstep
