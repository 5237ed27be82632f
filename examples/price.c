// Prices the job in a file through the C interface: cc price.c $(pkg-config --cflags --libs lockstep)
#include <lockstep/lockstep.h>
#include <stdio.h>

static void print(const lockstep_results* results) {
  for (int64_t row = 0; row < lockstep_results_row_count(results); ++row) {
    const lockstep_error* error = lockstep_row_error(results, row);
    if (error) {
      fprintf(stderr, "%s\n", lockstep_error_message(error));
    } else {
      printf("%s %g +- %g\n", lockstep_row_id(results, row), lockstep_row_price(results, row),
             lockstep_row_std_error(results, row));
    }
  }
  printf("digest %s\n", lockstep_results_digest(results));
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s JOB\n", argv[0]);
    return 1;
  }
  lockstep_engine* engine = NULL;
  lockstep_job* job = NULL;
  lockstep_results* results = NULL;
  lockstep_error* error = NULL;

  lockstep_status status = lockstep_engine_create("auto", 0, 0, &engine, &error);
  if (status == LOCKSTEP_OK) status = lockstep_job_from_file(argv[1], &job, &error);
  if (status == LOCKSTEP_OK) status = lockstep_engine_price(engine, job, NULL, &results, &error);
  if (status == LOCKSTEP_OK) print(results);
  if (error) fprintf(stderr, "%s\n", lockstep_error_message(error));

  lockstep_error_free(error);
  lockstep_results_free(results);
  lockstep_job_free(job);
  lockstep_engine_free(engine);
  return status;
}
