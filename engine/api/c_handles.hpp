// What the C interface's handles hold, and the wall that no exception crosses.
#pragma once

#include <mutex>
#include <system_error>

#include "lockstep/lockstep.h"
#include "lockstep/lockstep.hpp"

struct lockstep_error {
  lockstep_status status;
  std::string message;
  std::vector<lockstep::Fault> faults;
};

struct lockstep_job {
  lockstep::Job job;
  std::unique_ptr<lockstep_error> error;
};

struct lockstep_engine {
  lockstep::Engine engine;
};

struct lockstep_control {
  lockstep_progress progress = nullptr;
  void* context = nullptr;
  std::filesystem::path checkpoint;
  std::atomic<bool> cancelled = false;
};

struct lockstep_calibration {
  lockstep::Calibration calibration;
  std::string json;
  std::map<std::string, std::map<std::string, double, std::less<>>, std::less<>> parameters;  // by asset, then key
};

struct lockstep_results {
  lockstep::Results results;
  std::vector<std::unique_ptr<lockstep_error>> row_errors, set_errors;
  std::string html;

  // Written when first asked for.
  mutable std::mutex writing;
  mutable std::string json, csv, long_csv, totals_csv, profiles_csv;
};

namespace lockstep {

inline lockstep_status pass_to_c(lockstep_error** error, lockstep_status status, const char* message,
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
    return pass_to_c(error, LOCKSTEP_JOB_ERROR, thrown.what(), thrown.faults());
  } catch (const DeviceError& thrown) {
    return pass_to_c(error, LOCKSTEP_DEVICE_ERROR, thrown.what());
  } catch (const Cancelled& thrown) {
    return pass_to_c(error, LOCKSTEP_CANCELLED, thrown.what());
  } catch (const std::bad_alloc&) {
    return pass_to_c(error, LOCKSTEP_OUT_OF_MEMORY, "out of memory");
  } catch (const std::system_error& thrown) {
    return pass_to_c(error, LOCKSTEP_SYSTEM_ERROR, thrown.what());
  } catch (const std::exception& thrown) {
    return pass_to_c(error, LOCKSTEP_OTHER_ERROR, thrown.what());
  } catch (...) {
    return pass_to_c(error, LOCKSTEP_OTHER_ERROR, "an exception of unknown type");
  }
}

}  // namespace lockstep
