// What pricing a job gives.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lockstep/errors.hpp"

namespace lockstep {

inline constexpr int format_version = 1;

// Releases with the same number give the same bits for the same job.
inline constexpr int numerics_version = 1;

enum class Status { ok, expired, error };

std::string_view to_string(Status status);

struct Row {
  std::string id;
  std::string scenario = "base";
  Status status = Status::ok;
  double price = 0;  // of the trade's whole quantity
  double std_error = 0;
  std::uint64_t paths = 0;
  std::vector<std::string> warnings = {};
  std::vector<Fault> faults = {};  // why the status is `error`
  std::uint64_t replicates = 0;    // if the error was taken across those, and not across paths

  // Half the width of the 95% interval, by Student's t where the error comes from replicates.
  double margin() const;
};

// The only part of the results that depends on the machine.
struct Run {
  std::string device;  // "cpu" or "cuda:N"
  std::string simd;
  int threads = 0;
  double seconds = 0;
};

struct Results {
  std::vector<Row> rows;  // in the job's order
  std::string digest;     // SHA-256 of the rows' ids and numbers, in hexadecimal
  Run run;
};

}  // namespace lockstep
