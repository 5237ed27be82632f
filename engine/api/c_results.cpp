// The C interface's calls that read results, calibrations and errors. Each takes NULL for a handle.
#include <algorithm>

#include "engine/analyses/figures.hpp"
#include "engine/api/c_handles.hpp"
#include "engine/write/words.hpp"

using namespace lockstep;

namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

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

const Exposure* set_of(const lockstep_results* results, int64_t set) {
  return results != nullptr ? item(results->results.netting_sets, set) : nullptr;
}

// list(visit) calls visit(name, figure) for each that there is.
template <class List>
double named_figure(const char* wanted, double* std_error, const List& list) {
  Figure found = {no_number, no_number};
  guarded(nullptr, [&] {
    list([&](std::string_view name, const Figure& figure) {
      found = wanted != nullptr && name == wanted ? figure : found;
    });
  });
  if (std_error != nullptr) *std_error = found.std_error;
  return found.value;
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

const char* lockstep_results_profiles_csv(const lockstep_results* results) {
  return results != nullptr ? written(*results, results->profiles_csv, to_profiles_csv) : nullptr;
}

const char* lockstep_results_html(const lockstep_results* results) {
  return results != nullptr && !results->html.empty() ? results->html.c_str() : nullptr;
}

const char* lockstep_results_digest(const lockstep_results* results) {
  return results != nullptr ? results->results.digest.c_str() : nullptr;
}

int64_t lockstep_results_row_count(const lockstep_results* results) {
  return results != nullptr ? std::ssize(results->results.rows) : 0;
}

int64_t lockstep_results_netting_set_count(const lockstep_results* results) {
  return results != nullptr ? std::ssize(results->results.netting_sets) : 0;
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

const char* lockstep_netting_set_id(const lockstep_results* results, int64_t set) {
  const Exposure* found = set_of(results, set);
  return found != nullptr ? found->id.c_str() : nullptr;
}

const lockstep_error* lockstep_netting_set_error(const lockstep_results* results, int64_t set) {
  return set_of(results, set) != nullptr ? results->set_errors[set].get() : nullptr;
}

double lockstep_netting_set_figure(const lockstep_results* results, int64_t set, const char* name, double* std_error) {
  return named_figure(name, std_error, [found = set_of(results, set)](const auto& visit) {
    if (found == nullptr || found->status == Status::error) return;
    visit("value", found->value);
    each_set_figure(*found, visit);
  });
}

double lockstep_profile_figure(const lockstep_results* results, int64_t set, int64_t date, const char* name,
                               double* std_error) {
  return named_figure(name, std_error, [date, found = set_of(results, set)](const auto& visit) {
    const ExposurePoint* point = found != nullptr ? item(found->profile, date) : nullptr;
    if (point == nullptr) return;
    visit("time", Figure{point->time});
    each_mean(*point, visit);
    each_pfe(*found, *point, visit);
  });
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
