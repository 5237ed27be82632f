// The C interface's calls that make handles: reading jobs, and running them.
#include <sstream>

#include "engine/api/c_handles.hpp"
#include "engine/market/model_parameters.hpp"

using namespace lockstep;

namespace {

template <class T>
T* required(T* argument, const char* name) {
  if (argument == nullptr) throw JobError(name, "must not be NULL");
  return argument;
}

// Fills a new handle, and hands it over only if all went well.
template <class Handle, class Make>
lockstep_status create(Handle** handle, const char* name, lockstep_error** error, const Make& make) noexcept {
  return guarded(error, [&] {
    *required(handle, name) = nullptr;
    *handle = make().release();
  });
}

std::unique_ptr<lockstep_error> error_of(const std::vector<Fault>& faults) {
  if (faults.empty()) return nullptr;
  return std::make_unique<lockstep_error>(lockstep_error{LOCKSTEP_JOB_ERROR, JobError(faults).what(), faults});
}

std::unique_ptr<lockstep_job> handle_of(const Job& job) {
  return std::make_unique<lockstep_job>(lockstep_job{job, error_of(job.faults())});
}

std::unique_ptr<lockstep_results> handle_of(Report report) {
  auto handle = std::make_unique<lockstep_results>();
  handle->results = std::move(report.results);
  handle->html = std::move(report.html);
  for (const Row& row : handle->results.rows) handle->row_errors.push_back(error_of(row.faults));
  for (const Exposure& set : handle->results.netting_sets) handle->set_errors.push_back(error_of(set.faults));
  return handle;
}

std::optional<Date> date_of(const char* text) {
  return text != nullptr ? std::optional(read_date(text, "valuation_date")) : std::nullopt;
}

Control control_of(const lockstep_control* handle) {
  if (handle == nullptr) return {};
  Control control = {.cancel = &handle->cancelled, .checkpoint = handle->checkpoint};
  if (handle->progress != nullptr)
    control.progress = [handle](double done) { handle->progress(done, handle->context); };
  return control;
}

}  // namespace

const char* lockstep_version() { return LOCKSTEP_VERSION; }
int32_t lockstep_numerics_version() { return numerics_version; }

lockstep_status lockstep_job_from_text(const char* text, const char* name, lockstep_job** job, lockstep_error** error) {
  return create(job, "job", error, [&] {
    std::istringstream stream(required(text, "text"));
    return handle_of(read_job(stream, name != nullptr ? name : "<text>"));
  });
}

lockstep_status lockstep_job_from_file(const char* file, lockstep_job** job, lockstep_error** error) {
  return create(job, "job", error, [&] { return handle_of(read_job(required(file, "file"))); });
}

lockstep_status lockstep_job_with_market_text(const lockstep_job* job, const char* text, const char* name,
                                              const char* valuation_date, lockstep_job** moved,
                                              lockstep_error** error) {
  return create(moved, "moved", error, [&] {
    std::istringstream stream(required(text, "text"));
    return handle_of(
        with_market(required(job, "job")->job, stream, name != nullptr ? name : "<text>", date_of(valuation_date)));
  });
}

lockstep_status lockstep_job_with_market_file(const lockstep_job* job, const char* file, const char* valuation_date,
                                              lockstep_job** moved, lockstep_error** error) {
  return create(moved, "moved", error, [&] {
    return handle_of(with_market(required(job, "job")->job, required(file, "file"), date_of(valuation_date)));
  });
}

const lockstep_error* lockstep_job_error(const lockstep_job* job) {
  return job != nullptr ? job->error.get() : nullptr;
}

void lockstep_job_free(lockstep_job* job) { delete job; }

lockstep_status lockstep_engine_create(const char* device, int32_t threads, uint64_t gpu_memory_bytes,
                                       lockstep_engine** engine, lockstep_error** error) {
  return create(engine, "engine", error, [&] {
    EngineOptions options = {.threads = threads, .gpu_memory_bytes = gpu_memory_bytes};
    if (device != nullptr) read_device(device, "device", options);
    return std::make_unique<lockstep_engine>(lockstep_engine{Engine(options)});
  });
}

lockstep_status lockstep_engine_price(lockstep_engine* engine, const lockstep_job* job, const lockstep_control* control,
                                      lockstep_results** results, lockstep_error** error) {
  return create(results, "results", error, [&] {
    return handle_of(
        Report{required(engine, "engine")->engine.price(required(job, "job")->job, control_of(control)), {}});
  });
}

lockstep_status lockstep_engine_report(lockstep_engine* engine, const lockstep_job* job,
                                       const lockstep_control* control, const char* title, int32_t shows_job_text,
                                       lockstep_results** results, lockstep_error** error) {
  return create(results, "results", error, [&] {
    const ReportOptions options = {title != nullptr ? title : "", shows_job_text != 0};
    return handle_of(
        required(engine, "engine")->engine.report(required(job, "job")->job, control_of(control), {}, options));
  });
}

lockstep_status lockstep_engine_calibrate(lockstep_engine* engine, const lockstep_job* job,
                                          const lockstep_control* control, lockstep_calibration** calibration,
                                          lockstep_error** error) {
  return create(calibration, "calibration", error, [&] {
    auto handle = std::make_unique<lockstep_calibration>();
    handle->calibration = required(engine, "engine")->engine.calibrate(required(job, "job")->job, control_of(control));
    handle->json = to_json(handle->calibration);
    for (auto& [name, fit] : handle->calibration.assets) {
      auto& numbers = handle->parameters[name];
      each_model_number(fit.parameters, "", [&](const std::string& place, double number, NumberRole) {
        numbers[place.substr(1)] = number;
      });
    }
    return handle;
  });
}

void lockstep_engine_free(lockstep_engine* engine) { delete engine; }

lockstep_status lockstep_control_create(lockstep_control** control, lockstep_error** error) {
  return create(control, "control", error, [] { return std::make_unique<lockstep_control>(); });
}

void lockstep_control_set_progress(lockstep_control* control, lockstep_progress progress, void* context) {
  if (control == nullptr) return;
  control->progress = progress;
  control->context = context;
}

lockstep_status lockstep_control_set_checkpoint(lockstep_control* control, const char* file, lockstep_error** error) {
  return guarded(error, [&] { required(control, "control")->checkpoint = file != nullptr ? file : ""; });
}

void lockstep_control_cancel(lockstep_control* control) {
  if (control != nullptr) control->cancelled = true;
}

void lockstep_control_free(lockstep_control* control) { delete control; }

lockstep_status lockstep_results_in_desk_units(const lockstep_results* results, lockstep_results** converted,
                                               lockstep_error** error) {
  return create(converted, "converted", error, [&] {
    return handle_of(Report{in_desk_units(required(results, "results")->results), results->html});
  });
}
