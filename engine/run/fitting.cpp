// Particles may run on any thread, beside the call's own use of a GPU.
#include "engine/run/fitting.hpp"

namespace lockstep {

namespace {

Control never_falling(Control control, double& share) {
  if (control.progress)
    control.progress = [&share, report = control.progress](double done) { report(share = std::max(share, done)); };
  return control;
}

}  // namespace

Fitting::Fitting(Processors& processors, const Control& control)
    : processors_(processors),
      control_(never_falling(control, share_)),
      progress_(control_),
      calibrator_(processors.fits(), std::bind_front(&Fitting::run_particles, this),
                  {.progress = [this](double) { progress_.poll(); }, .cancel = control.cancel}) {}

const Book& Fitting::fitted(const Book& book) {
  if (!needs_calibrator(book)) return book;
  const Stopwatch watch;
  book_ = fit_book(book, calibrator_, processors_.threads(), progress_);
  seconds_ += watch.seconds();
  return *book_;
}

MarketData Fitting::fitted(const MarketData& market, std::span<const u32> assets) {
  return fit_market(market, assets, calibrator_, processors_.threads(), progress_);
}

std::vector<double> Fitting::run_particles(const ParticleTask& task, Progress& progress) {
  Run run;
  std::unique_lock lock(mutex_);
  Usage usage = {.progress = progress, .run = run, .failed_gpus = failed_gpus_};
  lock.unlock();
  std::vector<double> means = processors_.run_particles(task, usage);
  lock.lock();
  failed_gpus_.merge(usage.failed_gpus);
  if (!run.device.empty()) particle_run_.device = run.device;
  if (particle_run_.gpu_failure.empty()) particle_run_.gpu_failure = run.gpu_failure;
  return means;
}

void Fitting::add_to(Run& run) const {
  const std::lock_guard lock(mutex_);
  run.seconds += seconds_;
  if (run.device == "cpu" && !particle_run_.device.empty()) run.device = particle_run_.device;
  if (run.gpu_failure.empty()) run.gpu_failure = particle_run_.gpu_failure;
}

}  // namespace lockstep
