// Makes the fits of one call of an engine, or finds them in its cache. Any number of threads may use it at once.
#pragma once

#include "engine/calibration/fit_cache.hpp"
#include "engine/calibration/local_vol_fit.hpp"
#include "engine/calibration/parameter_fit.hpp"
#include "models/process/particle_task.hpp"

namespace lockstep {

// A fit, and its key in the cache.
template <class Fit>
struct Known {
  std::shared_ptr<const Fit> fit = {};
  Sha256 key = {};
};

class Calibrator {
 public:
  using RunParticles = std::function<std::vector<double>(const ParticleTask&, Progress&)>;

  // Each fit polls a Progress of its own with this control, on whichever thread it runs.
  Calibrator(FitCache& cache, RunParticles run, Control control)
      : cache_(cache), run_(std::move(run)), control_(std::move(control)) {}

  // `start` is empty, or the fit of the same quotes before they moved.
  Known<LocalVolFit> local_vol(const VolQuotes& quotes, const Known<LocalVolFit>& start) const;
  Known<ParameterFit> parameters(const ModelToFit& given, const VolQuotes& quotes,
                                 const Known<ParameterFit>& start) const;

  SharedValues particle_means(const ParticleTask& task) const;  // see ParticleRunner

 private:
  template <class Fit, class Make>
  Known<Fit> remembered(std::string_view subject, const VolQuotes& quotes, const Known<Fit>& start,
                        const Make& make) const;

  FitCache& cache_;
  RunParticles run_;
  Control control_;
};

}  // namespace lockstep
