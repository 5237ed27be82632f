// The commands that take a job and say what it is worth, why, or what is wrong with it.
#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace lockstep::cli {
namespace {

// Where the text of a command goes. It is checked first, so that a long run need not come before a refusal.
class Output {
 public:
  Output(const OutputArguments& arguments, const Job& job) : arguments_(arguments) {
    if (arguments.file.empty()) throw JobError("--output", "needs the name of a file");
    for (const std::filesystem::path& file : job.files()) {
      if (std::error_code ignored; std::filesystem::equivalent(file, arguments.file, ignored)) {
        throw JobError("--output", "is the job's own file");
      }
    }
    if (arguments.file != "-") check_can_save(arguments.file);
  }

  bool wants(const std::string& format) const {
    if (!arguments_.format.empty()) return arguments_.format == format;
    return boost::to_lower_copy(std::filesystem::path(arguments_.file).extension().string()) == '.' + format;
  }

  void write(const std::string& text) const {
    if (arguments_.file == "-") return print(text);
    const Interruptible until_saved;
    save(arguments_.file, text);
  }

 private:
  const OutputArguments& arguments_;
};

}  // namespace

Job load_job(const JobArguments& arguments) {
  Simulation overrides;
  if (arguments.paths) overrides.paths = read_whole_number(*arguments.paths, "--paths");
  if (arguments.seed) overrides.seed = read_whole_number(*arguments.seed, "--seed");
  if (arguments.generator) overrides.generator = read_generator(*arguments.generator, "--generator");
  return arguments.file == "-" ? read_job(std::cin, "<stdin>", overrides) : read_job(arguments.file, overrides);
}

int price(const JobArguments& job, const EngineOptions& options, const OutputArguments& arguments) {
  const Job loaded = load_job(job);
  const Output output(arguments, loaded);
  Engine engine(options);
  const Results results = engine.price(loaded, Interruptible().control());
  const bool faulty = report_faults(results);
  output.write(output.wants("json") ? to_json(results) : (output.wants("csv") ? to_csv(results) : to_table(results)));
  return faulty ? faulty_trades : success;
}

int explain(const JobArguments& job, const PathArguments& path, const EngineOptions& options,
            const OutputArguments& arguments) {
  const Job loaded = load_job(job);
  const Output output(arguments, loaded);
  const Explanation explanation = Engine(options).explain(loaded, path.id, read_whole_number(path.number, "--path"));
  report(explanation.faults);
  output.write(output.wants("json") ? to_json(explanation) : to_table(explanation));
  return explanation.faults.empty() ? success : faulty_trades;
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
