// The commands that take a job and say what it is worth, or what is wrong with it.
#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace lockstep::cli {
namespace {

std::string formatted(const Results& results, const OutputArguments& output) {
  const std::string format = boost::to_lower_copy(
      output.format.empty() ? std::filesystem::path(output.file).extension().string() : '.' + output.format);
  if (format == ".json") return to_json(results);
  return format == ".csv" ? to_csv(results) : to_table(results);
}

}  // namespace

Job load_job(const JobArguments& arguments) {
  Simulation overrides;
  if (arguments.paths) overrides.paths = read_whole_number(*arguments.paths, "--paths");
  if (arguments.seed) overrides.seed = read_whole_number(*arguments.seed, "--seed");
  if (arguments.generator) overrides.generator = read_generator(*arguments.generator, "--generator");
  return arguments.file == "-" ? read_job(std::cin, "<stdin>", overrides) : read_job(arguments.file, overrides);
}

int price(const JobArguments& job, const EngineOptions& options, const OutputArguments& output) {
  if (output.file.empty()) throw JobError("--output", "needs the name of a file");
  const Job loaded = load_job(job);
  for (const std::filesystem::path& file : loaded.files()) {
    if (std::error_code ignored; std::filesystem::equivalent(file, output.file, ignored)) {
      throw JobError("--output", "is the job's own file");
    }
  }
  if (output.file != "-") check_can_save(output.file);
  Engine engine(options);
  const Results results = engine.price(loaded, Interruptible().control());
  const bool faulty = report_faults(results);
  const std::string text = formatted(results, output);
  if (output.file == "-") {
    print(text);
  } else {
    const Interruptible until_saved;
    save(output.file, text);
  }
  return faulty ? faulty_trades : success;
}

int check(const JobArguments& job) {
  const Job loaded = load_job(job);
  const std::vector<Fault> faults = loaded.faults();
  report(faults);
  if (!faults.empty()) return faulty_trades;
  print(fmt::format("ok: {} trade{}\n", loaded.size(), loaded.size() == 1 ? "" : "s"));
  return success;
}

}  // namespace lockstep::cli
