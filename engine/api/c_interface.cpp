// The C interface: handles around the C++ one, and a wall that no exception crosses.
#include "lockstep/lockstep.h"

#include <mutex>
#include <sstream>
#include <system_error>

#include "engine/market/model_parameters.hpp"
#include "lockstep/lockstep.hpp"

using namespace lockstep;

struct lockstep_error {
  lockstep_status status;
  std::string message;
  std::vector<Fault> faults;
};

struct lockstep_job {
  Job job;
  std::unique_ptr<lockstep_error> error;
};

struct lockstep_engine {
  Engine engine;
};

struct lockstep_control {
  lockstep_progress progress = nullptr;
  void* context = nullptr;
  std::filesystem::path checkpoint;
  std::atomic<bool> cancelled = false;
};

struct lockstep_calibration {
  Calibration calibration;
  std::string json;
  std::map<std::string, std::map<std::string, double, std::less<>>, std::less<>> parameters;  // by asset, then key
};

struct lockstep_results {
  Results results;
  std::vector<std::unique_ptr<lockstep_error>> row_errors;
  std::string html;

  // Written when first asked for.
  mutable std::mutex writing;
  mutable std::string json, csv, long_csv, totals_csv;
};

namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

lockstep_status fail(lockstep_error** error, lockstep_status status, const char* message,
                     const std::vector<Fault>& faults = {}) noexcept {
  try {
    if (error != nullptr) *error = new lockstep_error{status, message, faults};
  } catch (const std::bad_alloc&) {
    *error = nullptr;
  }
  return status;
}

template <class Action>
lockstep_status guarded(lockstep_error** error, const Action& action) noexcept {
  if (error != nullptr) *error = nullptr;
  try {
    action();
    return LOCKSTEP_OK;
  } catch (const JobError& thrown) {
    return fail(error, LOCKSTEP_JOB_ERROR, thrown.what(), thrown.faults());
  } catch (const DeviceError& thrown) {
    return fail(error, LOCKSTEP_DEVICE_ERROR, thrown.what());
  } catch (const Cancelled& thrown) {
    return fail(error, LOCKSTEP_CANCELLED, thrown.what());
  } catch (const std::bad_alloc&) {
    return fail(error, LOCKSTEP_OUT_OF_MEMORY, "out of memory");
  } catch (const std::system_error& thrown) {
    return fail(error, LOCKSTEP_SYSTEM_ERROR, thrown.what());
  } catch (const std::exception& thrown) {
    return fail(error, LOCKSTEP_OTHER_ERROR, thrown.what());
  } catch (...) {
    return fail(error, LOCKSTEP_OTHER_ERROR, "an exception of unknown type");
  }
}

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

const char* written(const lockstep_results& handle, std::string& text, std::string (*write)(const Results&)) {
  const lockstep_status status = guarded(nullptr, [&] {
    const std::lock_guard lock(handle.writing);
    if (text.empty()) text = write(handle.results);
  });
  return status == LOCKSTEP_OK ? text.c_str() : nullptr;
}

template <class T>
const T* item(const std::vector<T>& items, int64_t index) {
  return index >= 0 && index < std::ssize(items) ? &items[index] : nullptr;
}

const Row* row_of(const lockstep_results* results, int64_t row) {
  return results != nullptr ? item(results->results.rows, row) : nullptr;
}

const AssetCalibration* fit_of(const lockstep_calibration* handle, const char* asset) {
  if (handle == nullptr || asset == nullptr) return nullptr;
  const auto& assets = handle->calibration.assets;
  const auto found = std::ranges::find_if(assets, [&](const auto& named) { return named.first == asset; });
  return found != assets.end() ? &found->second : nullptr;
}

const Fault* fault_of(const lockstep_error* error, int64_t fault) {
  return error != nullptr ? item(error->faults, fault) : nullptr;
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

const char* lockstep_results_json(const lockstep_results* results) {
  return results != nullptr ? written(*results, results->json, to_json) : nullptr;
}

const char* lockstep_results_csv(const lockstep_results* results) {
  return results != nullptr ? written(*results, results->csv, to_csv) : nullptr;
}

const char* lockstep_results_long_csv(const lockstep_results* results) {
  return results != nullptr ? written(*results, results->long_csv, to_long_csv) : nullptr;
}

const char* lockstep_results_totals_csv(const lockstep_results* results) {
  return results != nullptr ? written(*results, results->totals_csv, to_totals_csv) : nullptr;
}

const char* lockstep_results_html(const lockstep_results* results) {
  return results != nullptr && !results->html.empty() ? results->html.c_str() : nullptr;
}

lockstep_status lockstep_results_in_desk_units(const lockstep_results* results, lockstep_results** converted,
                                               lockstep_error** error) {
  return create(converted, "converted", error, [&] {
    return handle_of(Report{in_desk_units(required(results, "results")->results), results->html});
  });
}

const char* lockstep_results_digest(const lockstep_results* results) {
  return results != nullptr ? results->results.digest.c_str() : nullptr;
}

int64_t lockstep_results_row_count(const lockstep_results* results) {
  return results != nullptr ? std::ssize(results->results.rows) : 0;
}

void lockstep_results_free(lockstep_results* results) { delete results; }

const char* lockstep_row_id(const lockstep_results* results, int64_t row) {
  const Row* found = row_of(results, row);
  return found != nullptr ? found->id.c_str() : nullptr;
}

const char* lockstep_row_scenario(const lockstep_results* results, int64_t row) {
  const Row* found = row_of(results, row);
  return found != nullptr ? found->scenario.c_str() : nullptr;
}

const char* lockstep_row_status(const lockstep_results* results, int64_t row) {
  const Row* found = row_of(results, row);
  return found != nullptr ? to_string(found->status).data() : nullptr;  // of a literal, so it ends in a zero
}

double lockstep_row_price(const lockstep_results* results, int64_t row) {
  const Row* found = row_of(results, row);
  return found != nullptr && found->status != Status::error ? found->price : no_number;
}

double lockstep_row_std_error(const lockstep_results* results, int64_t row) {
  const Row* found = row_of(results, row);
  return found != nullptr && found->status != Status::error ? found->std_error : no_number;
}

const char* lockstep_row_currency(const lockstep_results* results, int64_t row) {
  const Row* found = row_of(results, row);
  return found != nullptr ? found->currency.c_str() : nullptr;
}

double lockstep_row_local_price(const lockstep_results* results, int64_t row) {
  const Row* found = row_of(results, row);
  return found != nullptr && found->local_price ? *found->local_price : lockstep_row_price(results, row);
}

uint64_t lockstep_row_paths(const lockstep_results* results, int64_t row) {
  const Row* found = row_of(results, row);
  return found != nullptr ? found->paths : 0;
}

const char* lockstep_row_warning(const lockstep_results* results, int64_t row, int64_t warning) {
  const Row* found = row_of(results, row);
  const std::string* text = found != nullptr ? item(found->warnings, warning) : nullptr;
  return text != nullptr ? text->c_str() : nullptr;
}

const lockstep_error* lockstep_row_error(const lockstep_results* results, int64_t row) {
  return row_of(results, row) != nullptr ? results->row_errors[row].get() : nullptr;
}

const char* lockstep_calibration_json(const lockstep_calibration* calibration) {
  return calibration != nullptr ? calibration->json.c_str() : nullptr;
}

const char* lockstep_calibration_digest(const lockstep_calibration* calibration) {
  return calibration != nullptr ? calibration->calibration.digest.c_str() : nullptr;
}

double lockstep_fit_parameter(const lockstep_calibration* calibration, const char* asset, const char* key) {
  if (fit_of(calibration, asset) == nullptr || key == nullptr) return no_number;
  const auto& numbers = calibration->parameters.find(asset)->second;
  const auto found = numbers.find(key);
  return found != numbers.end() ? found->second : no_number;
}

double lockstep_fit_rms_error(const lockstep_calibration* calibration, const char* asset) {
  const AssetCalibration* found = fit_of(calibration, asset);
  return found != nullptr ? found->rms_error : no_number;
}

double lockstep_fit_max_error(const lockstep_calibration* calibration, const char* asset) {
  const AssetCalibration* found = fit_of(calibration, asset);
  return found != nullptr ? found->max_error : no_number;
}

double lockstep_fit_inside_spread(const lockstep_calibration* calibration, const char* asset) {
  const AssetCalibration* found = fit_of(calibration, asset);
  return found != nullptr ? found->inside_spread.value_or(no_number) : no_number;
}

void lockstep_calibration_free(lockstep_calibration* calibration) { delete calibration; }

lockstep_status lockstep_error_status(const lockstep_error* error) {
  return error != nullptr ? error->status : LOCKSTEP_OK;
}

const char* lockstep_error_message(const lockstep_error* error) {
  return error != nullptr ? error->message.c_str() : nullptr;
}

int64_t lockstep_error_fault_count(const lockstep_error* error) {
  return error != nullptr ? std::ssize(error->faults) : 0;
}

void lockstep_error_free(lockstep_error* error) { delete error; }

const char* lockstep_fault_place(const lockstep_error* error, int64_t fault) {
  const Fault* found = fault_of(error, fault);
  return found != nullptr ? found->place.c_str() : nullptr;
}

const char* lockstep_fault_cause(const lockstep_error* error, int64_t fault) {
  const Fault* found = fault_of(error, fault);
  return found != nullptr ? found->cause.c_str() : nullptr;
}

const char* lockstep_fault_id(const lockstep_error* error, int64_t fault) {
  const Fault* found = fault_of(error, fault);
  return found != nullptr ? found->id.c_str() : nullptr;
}

const char* lockstep_fault_file(const lockstep_error* error, int64_t fault) {
  const Fault* found = fault_of(error, fault);
  return found != nullptr ? found->location.file.c_str() : nullptr;
}

int32_t lockstep_fault_line(const lockstep_error* error, int64_t fault) {
  const Fault* found = fault_of(error, fault);
  return found != nullptr ? found->location.line : 0;
}

int32_t lockstep_fault_column(const lockstep_error* error, int64_t fault) {
  const Fault* found = fault_of(error, fault);
  return found != nullptr ? found->location.column : 0;
}
