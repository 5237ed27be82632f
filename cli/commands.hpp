// The commands, each of which returns the exit status.
#pragma once

#include <iostream>
#include <optional>
#include <string>

#include "lockstep/lockstep.hpp"

namespace lockstep::cli {

// A run that a signal has stopped gives 128 and the signal's number.
enum ExitStatus { success = 0, faulty_trades = 1, refused = 2, failure = 3 };

// As typed.
struct JobArguments {
  std::string file;
  std::optional<std::string> paths, seed, generator;
};

struct OutputArguments {
  std::string format;      // empty for what the file's ending suggests
  std::string file = "-";  // standard output
};

struct PriceArguments {
  JobArguments job;
  EngineOptions options;
  OutputArguments output;
  std::optional<std::string> checkpoint, report;
  std::string units = "plain", title;
  bool shows_all = false, hides_job_text = false;
  std::string command;  // all of it, as a shell would take it
};

struct PathArguments {
  std::optional<std::string> id;
  std::string number = "0";
};

struct DrawArguments {
  std::string generator = "mrg32k3a";
  std::string seed = "0", stream = "0", skip = "0", count = "10";
  std::string as = "uniform";
  bool binary = false;
};

Job load_job(const JobArguments& arguments, std::istream& standard_input = std::cin);

// In a cluster, rank 0 alone writes.
int price(const Job& job, const PriceArguments& arguments, Cluster* cluster = nullptr);
int calibrate(const Job& job, const PriceArguments& arguments);
int explain(const JobArguments& job, const PathArguments& path, const EngineOptions& options,
            const OutputArguments& arguments);
int check(const JobArguments& job);
int compare(const JobArguments& job, const EngineOptions& options, const OutputArguments& arguments);
int draw(const DrawArguments& arguments);
int devices();

}  // namespace lockstep::cli
