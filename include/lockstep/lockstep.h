// The C interface, for C and for any language that can call it.
//
// - It has only opaque handles, fixed-width numbers and UTF-8 text that ends in a zero byte. Later releases add
//   functions and constants, and change none.
// - A function that can fail returns a status. On failure it sets its result to NULL and, unless `error` is NULL, sets
//   *error to a handle that says why. On success it sets *error to NULL.
// - Free each handle that comes back through a pointer argument, once no call is using it. None depends on another, and
//   freeing NULL does nothing. Text and handles that are return values belong to the handle that they came from.
// - Given NULL or an index out of range, a function that only reads returns NULL, NaN for a double, or 0.
// - Any thread may use any handle, and several may at once, except to free it or to set a control's options.
#ifndef LOCKSTEP_LOCKSTEP_H
#define LOCKSTEP_LOCKSTEP_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this is C.
typedef struct lockstep_calibration lockstep_calibration;
typedef struct lockstep_control lockstep_control;
typedef struct lockstep_engine lockstep_engine;
typedef struct lockstep_error lockstep_error;
typedef struct lockstep_job lockstep_job;
typedef struct lockstep_results lockstep_results;

typedef int32_t lockstep_status;
typedef void (*lockstep_progress)(double share_done, void* context);
// NOLINTEND(modernize-use-using)

enum {
  LOCKSTEP_OK = 0,
  LOCKSTEP_JOB_ERROR = 1,     // the job, an option or an argument is at fault, and the error lists the faults
  LOCKSTEP_DEVICE_ERROR = 2,  // a processor that was asked for is absent, or has failed
  LOCKSTEP_CANCELLED = 3,
  LOCKSTEP_OUT_OF_MEMORY = 4,
  LOCKSTEP_SYSTEM_ERROR = 5,  // a file could not be written, or a thread could not be started
  LOCKSTEP_OTHER_ERROR = 6
};

const char* lockstep_version(void);       // like "0.1.0"
int32_t lockstep_numerics_version(void);  // releases with the same number give the same bits

// Jobs, in YAML or JSON. A faulty instrument does not make reading fail: it fails only its own row.

// `name` stands for the text in messages, and files that the job names are found relative to it. It may be NULL.
lockstep_status lockstep_job_from_text(const char* text, const char* name, lockstep_job** job, lockstep_error** error);
lockstep_status lockstep_job_from_file(const char* file, lockstep_job** job, lockstep_error** error);
// The same trades, settings and scenarios on another market, with no `pnl`. The text or the file holds what a job has
// under `market`. `valuation_date` is like "2027-06-15", or NULL to keep the job's.
lockstep_status lockstep_job_with_market_text(const lockstep_job* job, const char* text, const char* name,
                                              const char* valuation_date, lockstep_job** moved, lockstep_error** error);
lockstep_status lockstep_job_with_market_file(const lockstep_job* job, const char* file, const char* valuation_date,
                                              lockstep_job** moved, lockstep_error** error);
const lockstep_error* lockstep_job_error(const lockstep_job* job);  // of faulty instruments and sets, or NULL
void lockstep_job_free(lockstep_job* job);

// Engines keep threads, the GPU, compiled kernels and fits between calls. Calls from several threads take turns.

// `device` is "auto" (or NULL), "cpu", "cuda", "cuda:N" or "all". With `threads` 0 there is one for each core, and with
// `gpu_memory_bytes` 0 there is no limit.
lockstep_status lockstep_engine_create(const char* device, int32_t threads, uint64_t gpu_memory_bytes,
                                       lockstep_engine** engine, lockstep_error** error);
// `control` may be NULL.
lockstep_status lockstep_engine_price(lockstep_engine* engine, const lockstep_job* job, const lockstep_control* control,
                                      lockstep_results** results, lockstep_error** error);
// The same, but the results have a page too. `title` may be NULL. With `shows_job_text` 0 it leaves out the job's
// files.
lockstep_status lockstep_engine_report(lockstep_engine* engine, const lockstep_job* job,
                                       const lockstep_control* control, const char* title, int32_t shows_job_text,
                                       lockstep_results** results, lockstep_error** error);
// Fits each asset that has quotes or a surface, and prices nothing. `control` may be NULL.
lockstep_status lockstep_engine_calibrate(lockstep_engine* engine, const lockstep_job* job,
                                          const lockstep_control* control, lockstep_calibration** calibration,
                                          lockstep_error** error);
void lockstep_engine_free(lockstep_engine* engine);

// Controls watch, save and stop the calls that are given them.

lockstep_status lockstep_control_create(lockstep_control** control, lockstep_error** error);
// `progress` is called on the pricing call's own thread, about every 50 ms. NULL turns it off.
void lockstep_control_set_progress(lockstep_control* control, lockstep_progress progress, void* context);
// A file to resume from, if it exists, and to save to about every 2 s. NULL turns it off.
lockstep_status lockstep_control_set_checkpoint(lockstep_control* control, const char* file, lockstep_error** error);
// Stops every call with this control, now and later. It is safe in any thread, in `progress` and in a signal handler.
void lockstep_control_cancel(lockstep_control* control);
void lockstep_control_free(lockstep_control* control);

// Results. The JSON and the CSV are the command's, and hold every field; they are NULL if memory runs out.

const char* lockstep_results_json(const lockstep_results* results);
const char* lockstep_results_csv(const lockstep_results* results);
const char* lockstep_results_long_csv(const lockstep_results* results);
const char* lockstep_results_totals_csv(const lockstep_results* results);
const char* lockstep_results_profiles_csv(const lockstep_results* results);
const char* lockstep_results_html(const lockstep_results* results);  // NULL unless they came from a report
const char* lockstep_results_digest(const lockstep_results* results);
int64_t lockstep_results_row_count(const lockstep_results* results);
int64_t lockstep_results_netting_set_count(const lockstep_results* results);
// A copy with its Greeks in desk units.
lockstep_status lockstep_results_in_desk_units(const lockstep_results* results, lockstep_results** converted,
                                               lockstep_error** error);
void lockstep_results_free(lockstep_results* results);

// Rows count from 0, in the job's order.
const char* lockstep_row_id(const lockstep_results* results, int64_t row);
const char* lockstep_row_scenario(const lockstep_results* results, int64_t row);
const char* lockstep_row_status(const lockstep_results* results, int64_t row);    // "ok", "expired" or "error"
double lockstep_row_price(const lockstep_results* results, int64_t row);          // NaN if the status is "error"
double lockstep_row_std_error(const lockstep_results* results, int64_t row);      // likewise
const char* lockstep_row_currency(const lockstep_results* results, int64_t row);  // "" if the market names none
double lockstep_row_local_price(const lockstep_results* results, int64_t row);    // in that currency
uint64_t lockstep_row_paths(const lockstep_results* results, int64_t row);
const char* lockstep_row_warning(const lockstep_results* results, int64_t row, int64_t warning);  // NULL past the last
const lockstep_error* lockstep_row_error(const lockstep_results* results, int64_t row);           // NULL if it has none

// Netting sets count from 0, in the job's order. A figure that one lacks is NaN.
const char* lockstep_netting_set_id(const lockstep_results* results, int64_t set);
const lockstep_error* lockstep_netting_set_error(const lockstep_results* results, int64_t set);  // NULL if it has none
// `name` is "value", "cva", "dva" or "eepe". `std_error` may be NULL.
double lockstep_netting_set_figure(const lockstep_results* results, int64_t set, const char* name, double* std_error);
// `name` is "time", "ee", "ene", "discounted_ee", "discounted_ene", or like "pfe[95%]". The time is NaN past the last
// date.
double lockstep_profile_figure(const lockstep_results* results, int64_t set, int64_t date, const char* name,
                               double* std_error);

// Calibrations. The JSON is the command's, and holds every field. Errors are in vol, so 0.01 is a point. A figure that
// an asset lacks is NaN, as are all those of a name that is not among the fits.

const char* lockstep_calibration_json(const lockstep_calibration* calibration);
const char* lockstep_calibration_digest(const lockstep_calibration* calibration);
// `key` is like "rho" or "jumps.mean".
double lockstep_fit_parameter(const lockstep_calibration* calibration, const char* asset, const char* key);
double lockstep_fit_rms_error(const lockstep_calibration* calibration, const char* asset);
double lockstep_fit_max_error(const lockstep_calibration* calibration, const char* asset);
double lockstep_fit_inside_spread(const lockstep_calibration* calibration, const char* asset);
void lockstep_calibration_free(lockstep_calibration* calibration);

// Errors. A failed call leaves *error NULL only if there was no memory for it.

lockstep_status lockstep_error_status(const lockstep_error* error);
const char* lockstep_error_message(const lockstep_error* error);  // as the command prints it, a line for each fault
int64_t lockstep_error_fault_count(const lockstep_error* error);
void lockstep_error_free(lockstep_error* error);

// Faults count from 0. What is not known is empty or 0.
const char* lockstep_fault_place(const lockstep_error* error, int64_t fault);  // like "instruments[3].strike"
const char* lockstep_fault_cause(const lockstep_error* error, int64_t fault);
const char* lockstep_fault_id(const lockstep_error* error, int64_t fault);  // of its instrument
const char* lockstep_fault_file(const lockstep_error* error, int64_t fault);
int32_t lockstep_fault_line(const lockstep_error* error, int64_t fault);    // from 1
int32_t lockstep_fault_column(const lockstep_error* error, int64_t fault);  // from 1

#ifdef __cplusplus
}
#endif

#endif  // LOCKSTEP_LOCKSTEP_H
