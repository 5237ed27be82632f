// One asset of the market, checked and with its times in years.
#pragma once

#include "engine/market/asset_inputs.hpp"
#include "engine/market/curves.hpp"
#include "models/asset_layout.hpp"
#include "models/jumps/model.hpp"
#include "models/process/diffusion.hpp"

namespace lockstep {

// A copy has a diffusion of its own, since tables grow as trades need them.
class OwnedDiffusion {
 public:
  explicit OwnedDiffusion(std::unique_ptr<Diffusion> held = nullptr) : held_(std::move(held)) {}
  OwnedDiffusion(const OwnedDiffusion& other) : held_(other.held_->copy()) {}
  OwnedDiffusion(OwnedDiffusion&&) noexcept = default;
  OwnedDiffusion& operator=(OwnedDiffusion other) noexcept {
    held_.swap(other.held_);
    return *this;
  }

  const Diffusion& operator*() const { return *held_; }
  Diffusion& operator*() { return *held_; }
  const Diffusion* operator->() const { return held_.get(); }
  Diffusion* operator->() { return held_.get(); }

 private:
  std::unique_ptr<Diffusion> held_;
};

// How one expiry's quotes are met, where that is poor.
struct Misfit {
  std::size_t smile;
  double size;       // in vol
  std::string text;  // for a user
  bool is_fatal;     // to a trade that depends on that expiry
};

struct AssetFit;
class Calibrator;
struct MarketData;

struct AssetData {
  std::string name;
  std::string place;                          // of its keys in the job
  std::shared_ptr<const AssetInputs> inputs;  // that it was made from
  double spot = 0;
  double unshifted_spot = 0;          // the job's own
  TimedValue at_origin = {};          // the clock's, and the spot then: it stands in for any fixing on the way
  u32 currency = 0;                   // of its price
  std::optional<u32> base;            // of a currency pair
  Curve rate;                         // of its own currency
  Curve yield;                        // of a pair, the rate of its base
  double quanto = 0;                  // its drift gains this times its vol
  std::vector<TimedValue> fixings;    // in order of time
  std::vector<TimedValue> dividends;  // likewise; those after today
  std::vector<TimedValue> past_dividends;

  ProcessShape process;
  OwnedDiffusion diffusion;
  std::optional<Jumps> jumps;
  std::shared_ptr<const AssetFit> fit;   // to its quotes
  std::vector<Misfit> particle_misfits;  // as far as its tables reach
  double horizon = 0;                    // up to which its tables will be needed, if that is known
  std::vector<std::string> warnings;     // for every trade that simulates it
  std::vector<std::string> unit_slips;   // likewise for every trade on it
  std::vector<Fault> faults;             // that a shift has caused; they fail every trade on it

  // The log of the forward's growth in its own currency, before cash dividends.
  double carry(double start, double end) const { return rate.integral(start, end) - yield.integral(start, end); }

  // With its cash dividends. See models/common/local_vol_function.hpp for the next two.
  double forward(double time) const;
  double deflated(double amount, double time) const { return amount / (spot * exp(carry(0, time))); }
  std::vector<TimedValue> deflated_dividends() const;

  // Until an engine has fitted it, its diffusion is only a stand-in.
  bool awaits_fit() const { return inputs->sheet && !fit; }

  // The log of the forward's growth in the pay currency. It lacks the quanto drift of a vol that is random.
  double forward_growth(double start, double end) const {
    const Curve* variance = quanto != 0 ? diffusion->lognormal_variance() : nullptr;
    return carry(start, end) + (variance != nullptr ? quanto * variance->root_integral(start, end) : 0);
  }

  // The fixing at a time or, without one, the spot unless the time is gone.
  std::optional<Observation> observation(double time, bool is_start = false) const;  // a start keeps the unshifted spot
  std::optional<double> observed(double time) const {
    const std::optional<Observation> seen = observation(time);
    return seen ? std::optional(seen->price) : std::nullopt;
  }

  bool pays_cash_by(double time) const { return !dividends.empty() && !is_before(time, dividends.front().time); }

  // Of its log, roughly, with its jumps.
  double total_variance(double time) const {
    return (jumps ? jump_variance(*jumps, time) : 0) + diffusion->variance(time);
  }
  bool is_random() const { return total_variance(limits::years) > 0; }
  bool is_lognormal() const { return diffusion->lognormal_variance() != nullptr; }  // between its jumps
  bool is_rate() const { return inputs->short_rate.has_value(); }
  bool has_random_variance() const { return process.dimensions.states > 0 && !is_rate(); }
  bool has_random_quanto_drift() const { return quanto != 0 && !is_lognormal(); }

  // Without AssetShape::moderate and its links, which depend on the trade.
  AssetShape shape() const {
    return {.process = process,
            .jumps = jumps.has_value(),
            .dividends = !dividends.empty(),
            .quanto = has_random_quanto_drift()};
  }

  // Without which its scheme is unsound.
  double least_steps_per_year() const {
    return max(diffusion->least_steps_per_year(), jumps ? least_jump_steps_per_year(*jumps) : 0);
  }
};

enum class Change {
  none,
  scenario,      // it must leave a sound market
  bump,          // it may pass a limit or leave a slight arbitrage
  perturbation,  // likewise, and tables are only outlined
};

// For an asset whose inputs have been checked before.
struct Recheck {
  const Calibrator* calibrator = nullptr;  // without one, quotes are not fitted
  Change change = Change::none;
  const AssetData* before = nullptr;  // that change
  bool keeps_fit = false;             // its parameters and its local vol stay, whatever becomes of the quotes
};

// Of the market, it needs only the clock, the currencies and their curves.
AssetData check_asset(const std::string& name, AssetInputs inputs, const MarketData& market, const Place& place,
                      const Recheck& recheck = {});

}  // namespace lockstep
