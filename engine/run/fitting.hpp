// The fits of one call of an engine, on its processors.
#pragma once

#include "engine/book/fitted_book.hpp"
#include "engine/calibration/calibrator.hpp"
#include "engine/run/processors.hpp"

namespace lockstep {

class Fitting {
 public:
  Fitting(Processors& processors, const Control& control);
  Fitting(const Fitting&) = delete;
  Fitting& operator=(const Fitting&) = delete;

  // For the rest of the call, so that a fit in its course reports the share that is done so far.
  const Control& control() const { return control_; }

  // The book itself if it needs no fit. Both last as long as this does.
  const Book& fitted(const Book& book);
  MarketData fitted(const MarketData& market, std::span<const u32> assets);

  // Adds the time that those took, and where any particles ran.
  void add_to(Run& run) const;

 private:
  std::vector<double> run_particles(const ParticleTask& task, Progress& progress);

  Processors& processors_;
  double share_ = 0;
  Control control_;
  Progress progress_;
  Calibrator calibrator_;
  std::shared_ptr<const Book> book_;
  double seconds_ = 0;
  mutable std::mutex mutex_;
  Run particle_run_;  // the last GPU that they ran on, and the first failure of one
  std::set<const SharedGpu*> failed_gpus_;
};

}  // namespace lockstep
