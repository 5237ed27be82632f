// What an engine runs on in this process, and which of it gets each piece of work.
#pragma once

#include <deque>
#include <set>

#include "engine/base/thread_pool.hpp"
#include "engine/calibration/fit_cache.hpp"
#include "engine/run/shared_gpu.hpp"
#include "engine/trade/booked_trade.hpp"

namespace lockstep {

// What one call knows of the processors.
struct Usage {
  Progress& progress;
  Run& run;
  double cost_to_come = 0;  // beyond the work in hand; it helps to pay for starting a GPU
  std::set<const SharedGpu*> failed_gpus = {};
  bool trains_singly = false;  // since the GPU has turned down several rules at once
  OnCompiling on_compiling = {};
  Foresee rehearse = {};  // if there is one, work goes to it and is not run

  // The call goes on without it.
  void give_up(const SharedGpu& gpu, const DeviceError& error);
};

struct TradeInMarket {
  const BookedTrade* trade;
  const MarketData* market;
};

// Any number of threads may use it at once.
class Processors {
 public:
  explicit Processors(const EngineOptions& options);

  const Stages& stages() const { return stages_; }
  ThreadPool& threads() { return threads_; }
  FitCache& fits() { return fits_; }
  Run describe() const;  // before any work

  // A first guess, of those that are in use.
  Pace pace() const;

  // Work that does not fit in memory is marked as that: see Tally.
  void run(std::span<const Work> work, Usage& usage);
  Rule find_rule(const BookedTrade& trade, const MarketData& market, Usage& usage);  // on one device
  std::vector<double> run_particles(const ParticleTask& task, Usage& usage);         // likewise
  PanelSums run_panels(const PanelWork& work, Usage& usage);                         // likewise

  // The regressions' rules of the first few, or of none. One alone leaves a GPU mostly waiting for the host.
  std::vector<Rule> train_together(std::span<const TradeInMarket> trades, Usage& usage);

 private:
  Pace cpu_pace(int threads) const;
  template <class Task, class Action>
  bool is_done_on_gpu(const Task& task, double cost, u64 tiles, Usage& usage, const Action& action);
  void run_on_gpu(std::span<const Work> work, Usage& usage);
  void run_on_all(std::span<const Work> work, Usage& usage);

  Device device_;
  Simd simd_;
  const Stages& stages_;
  int cores_ = usable_cores();
  ThreadPool threads_;
  FitCache fits_;
  std::deque<SharedGpu> gpus_;
  std::vector<Pace> gpu_paces_;  // of those that were asked for
  std::string left_out_;         // why `all` lacks some
  std::atomic<bool> gpu_is_absent_ = false;
};

}  // namespace lockstep
