// What pricing a job gives.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lockstep/errors.hpp"
#include "lockstep/risk.hpp"
#include "lockstep/time.hpp"

namespace lockstep {

inline constexpr int format_version = 1;

// Releases with the same number give the same bits for the same job.
inline constexpr int numerics_version = 7;

enum class Status { ok, expired, error };

std::string_view to_string(Status status);

// An estimate.
struct Figure {
  double value = 0;
  double std_error = 0;
};

// Of an option's exercise or a note's call on one date.
struct Chance {
  double time = 0;
  std::optional<Date> date = {};
  double probability = 0;
};

struct Sensitivity {
  Greek greek = Greek::delta;
  std::string input;  // an asset or a currency, it and an expiry or another asset after a comma, or a place in the job
  double value = 0;
  double std_error = 0;
};

struct Row {
  std::string id;
  std::string scenario = "base";
  Status status = Status::ok;
  double price = 0;  // of the trade's whole quantity, in the reporting currency
  double std_error = 0;
  std::uint64_t paths = 0;
  std::vector<std::string> warnings = {};
  std::vector<Fault> faults = {};  // why the status is `error`
  std::uint64_t replicates = 0;    // if the error was taken across those, and not across paths
  std::optional<Figure> upper_bound = {};
  std::vector<Chance> exercise = {};
  std::vector<Sensitivity> greeks = {};
  std::optional<Figure> change = {};       // in a scenario, from the base row
  std::optional<Figure> step_bias = {};    // the price, less that at half the time step
  std::optional<Figure> lower_bound = {};  // for an issuer's right; `upper_bound` is then the price
  std::optional<Figure> solved = {};       // the term that gives the wanted price
  std::string currency = {};               // of its payments, where the market names one
  std::optional<double> local_price = {};  // in that; its error is the same share of it as the price's

  // Half the width of the 95% interval, by Student's t where the error comes from replicates.
  double margin() const;
};

// The only part of the results that depends on the machine.
struct Run {
  std::string device;  // "cpu", "cuda:N", or several joined by "+"
  std::string simd;
  int threads = 0;
  double seconds = 0;
  int ranks = 1;                 // the rest describes this rank alone
  int gpu_ranks = 0;             // of a cluster's ranks, those that used a GPU
  std::string gpu_failure = {};  // why a GPU was left out, or left some of its work undone
  std::string notice = {};       // which sums of an earlier release's checkpoint were run again
};

std::string to_string(const Run& run);  // where it ran, like "cpu (avx2, 8 threads)"

struct Results {
  std::vector<Row> rows;    // in the job's order, each trade's base row first
  std::string digest = {};  // SHA-256 of the rows' ids and numbers, in hexadecimal
  Run run = {};
  std::string reporting_currency = {};  // where the market names one
};

struct Report {
  Results results;
  std::string html;  // one page that needs no other file; see docs/report.md
};

}  // namespace lockstep
