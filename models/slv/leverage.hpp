// A leverage function, as a table with a slice for each step of its particles.
#pragma once

#include "lockstep/market.hpp"
#include "models/common/fitted_vol.hpp"
#include "models/local_vol/table.hpp"
#include "models/slv/step.hpp"

namespace lockstep {

// Its carry and its place in a table are left at 0.
SlvStep slv_step(const Heston& model, double time, bool for_single = false);

class LeverageTable {
 public:
  // One step of the particles. It lies within one of the local vol's slices, and has the same nodes.
  struct Slice {
    double start, end;
    u32 local;
  };

  LeverageTable(const Heston& variance, u64 particles, CheckedQuotes quotes);

  const LocalVolTable& local_vol() const { return local_vol_; }
  const FittedVol& fitted_vol() const { return *fitted_vol_; }
  const std::vector<Slice>& slices() const { return slices_; }
  u32 slice_at(double time, u32 first = 0) const;  // as LocalVolTable's

  // It takes that table's slices, without cells. That table must outlive it.
  void outline_on(const LeverageTable& other);

  // Makes the slices up to `time`, and returns how many are new. The particles start again from today, and give the
  // earlier slices the values that they had.
  std::size_t extend(double time);

  const SharedValues& cells() const { return cells_; }
  const ParticleTask& task() const { return *task_; }
  const double* means(std::size_t slice) const { return &(*means_)[slice * hat_numbers]; }  // see fit_hats

  ParticleDistribution particles_at(double expiry) const;  // see Diffusion

  // The means that so many pairs of particles would give under other local vols, which are outlined on this one's.
  SharedValues means_under(const LocalVolTable& other, u32 pairs) const;

 private:
  std::vector<Slice> slices_to(double time) const;
  ParticleTask make_task(std::span<const Slice> slices) const;
  std::string identity() const;

  Heston variance_;
  u32 pairs_;
  TimedValue delay_;
  std::shared_ptr<const FittedVol> fitted_vol_;
  ParticleRunner run_;
  LocalVolTable local_vol_;
  std::vector<Slice> slices_;
  std::shared_ptr<const ParticleTask> task_;
  SharedValues means_, cells_;
  bool is_outline_ = false;
};

}  // namespace lockstep
