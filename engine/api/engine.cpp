// The engine's public calls.
#include "lockstep/engine.hpp"

#include "engine/analyses/calibration.hpp"
#include "engine/analyses/explain.hpp"
#include "engine/analyses/pricing.hpp"
#include "engine/analyses/solve.hpp"
#include "engine/cpu/simd.hpp"
#include "engine/page/page.hpp"
#include "engine/run/rounding.hpp"
#include "numerics/float_environment.hpp"

namespace lockstep {

class Engine::Impl : public Processors {
  using Processors::Processors;
};

namespace {

// A job as one call simulates it: fitted to its quotes, and in single precision only where that holds.
struct PreparedJob {
  PreparedJob(const Job& job, Processors& processors, const Control& control)
      : fitting(processors, control), book(with_precision_tried(fitting.fitted(job.book()), processors, control)) {}

  const DefaultFloatEnvironment environment;
  Fitting fitting;
  const Book& book;
};

// Likewise for following one trade, whose term may have to be solved for first.
struct ReplayedJob {
  ReplayedJob(const Job& job, const std::optional<std::string>& id, Processors& processors, const Control& control)
      : prepared(job, processors, control),
        solved(solve_trade(prepared.book, id, processors, control)),
        book(solved.book ? *solved.book : prepared.book) {}

  PreparedJob prepared;
  SolvedBook solved;
  const Book& book;
};

struct CalibratedJob {
  CalibratedJob(const Job& job, Processors& processors, const Control& control)
      : fitting(processors, control),
        market(calibrate_market(job.book(), fitting)),
        calibration(describe_fits(market, *job.book().spec)) {
    calibration.run = processors.describe();
    calibration.run.seconds = watch.seconds();
    fitting.add_to(calibration.run);
  }

  const Stopwatch watch;
  const DefaultFloatEnvironment environment;
  Fitting fitting;
  MarketData market;
  Calibration calibration;
};

}  // namespace

Engine::Engine(const EngineOptions& options) : impl_(std::make_unique<Impl>(options)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Results Engine::price(const Job& job, const Control& control) {
  const PreparedJob prepared(job, *impl_, control);
  Results results = price_book(prepared.book, *impl_, prepared.fitting.control());
  prepared.fitting.add_to(results.run);
  return results;
}

Report Engine::report(const Job& job, const Control& control, std::string_view command, const ReportOptions& options) {
  const PreparedJob prepared(job, *impl_, control);
  Findings findings;
  Results results = price_book(prepared.book, *impl_, prepared.fitting.control(), &findings);
  const Book& book = findings.solved ? *findings.solved : prepared.book;
  prepared.fitting.add_to(results.run);
  Progress progress({.cancel = control.cancel});
  const std::vector<Study> studies = study_largest({book, results}, findings.rules, *impl_, progress);
  if (options.units == Units::desk) results = in_desk_units(std::move(results));
  std::string html = write_page({book, results}, studies, command, options);
  progress.poll();
  return {std::move(results), std::move(html)};
}

Calibration Engine::calibrate(const Job& job, const Control& control) {
  return CalibratedJob(job, *impl_, control).calibration;
}

CalibrationReport Engine::report_calibration(const Job& job, const Control& control, std::string_view command,
                                             const ReportOptions& options) {
  CalibratedJob done(job, *impl_, control);
  std::string html = write_page(job.book(), done.market, done.calibration, command, options);
  return {std::move(done.calibration), std::move(html)};
}

Explanation Engine::explain(const Job& job, const std::optional<std::string>& id, std::uint64_t path) const {
  return explain_path(ReplayedJob(job, id, *impl_, {}).book, id, path, *impl_);
}

Paths Engine::paths(const Job& job, const std::optional<std::string>& id, std::uint64_t first, std::uint64_t count,
                    const Control& control) const {
  return trace_paths(ReplayedJob(job, id, *impl_, control).book, id, first, count, *impl_, control);
}

Machine this_machine() {
  Machine machine = {usable_cores(), supported_simd(), {}, {}};
  try {
    machine.gpus = list_gpus();
  } catch (const DeviceError& error) {
    machine.why_no_gpu = error.what();
  }
  return machine;
}

}  // namespace lockstep
