// The commands that take a job and say what it is worth, why, how its models fit, or what is wrong with it.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

// The files that a command writes must have names, and no two may be the same.
void check_files(const PriceArguments& arguments, const Job& job) {
  std::map<fs::path, std::string> options;
  const auto add = [&](const std::string& option, const std::string& file) {
    if (file.empty() || file == "-") throw JobError(option, "needs the name of a file");
    const auto [first, is_new] = options.try_emplace(save_target(file), option);
    if (!is_new) throw JobError(option, "is the same file as " + first->second);
  };
  if (arguments.output.file != "-") add("--output", arguments.output.file);
  if (arguments.checkpoint) add("--checkpoint", *arguments.checkpoint);
  if (!arguments.report) return;
  add("--report", *arguments.report);
  check_destination("--report", *arguments.report, job);
}

ReportOptions report_options(const PriceArguments& arguments) {
  return {arguments.title, !arguments.hides_job_text, arguments.units == "desk" ? Units::desk : Units::plain};
}

using WriteResults = void (*)(const Results&, const TextSink&);

// Null for a table.
WriteResults data_writer(const Output& output, const OutputArguments& arguments) {
  if (arguments.format == "long") return write_long_csv;
  if (arguments.format == "totals") return write_totals_csv;
  if (arguments.format == "profiles") return write_profiles_csv;
  return output.wants("json") ? write_json : (output.wants("csv") ? write_csv : nullptr);
}

}  // namespace

Job load_job(const JobArguments& arguments, std::istream& standard_input) {
  Simulation overrides;
  if (arguments.paths) overrides.paths = read_whole_number(*arguments.paths, "--paths");
  if (arguments.seed) overrides.seed = read_whole_number(*arguments.seed, "--seed");
  if (arguments.generator) overrides.generator = read_generator(*arguments.generator, "--generator");
  return arguments.file == "-" ? read_job(standard_input, "<stdin>", overrides) : read_job(arguments.file, overrides);
}

int price(const Job& job, const PriceArguments& arguments, Cluster* cluster) {
  std::optional<Output> output;
  if (cluster == nullptr || cluster->rank() == 0) {
    output.emplace(arguments.output, job);
    check_files(arguments, job);
  }
  const bool reports = output && arguments.report;
  Engine engine(arguments.options);
  Report priced;
  const Results& results = priced.results;
  try {
    Interruptible until_priced;
    Control control = until_priced.control();
    control.checkpoint = arguments.checkpoint.value_or("");
    control.cluster = cluster;
    if (!output) control.progress = {};
    priced = reports ? engine.report(job, control, arguments.command, report_options(arguments))
                     : Report{engine.price(job, control), {}};
  } catch (const Cancelled&) {
    if (cluster == nullptr) exit_on_exception();  // closing the engine would wait for any kernel being compiled
    throw;
  }
  if (arguments.units == "desk") priced.results = in_desk_units(std::move(priced.results));
  const WriteResults write_data = output ? data_writer(*output, arguments.output) : nullptr;
  // A table and JSON show this themselves.
  if (!results.run.gpu_failure.empty() && (!output || (write_data != nullptr && write_data != write_json)))
    report(std::array{Fault{output ? "lockstep" : fmt::format("rank {}", cluster->rank()), results.run.gpu_failure}});
  if (!output) return success;
  const bool faulty = report_faults(results);
  if (!results.run.notice.empty()) report(std::array{Fault{"", results.run.notice, {*arguments.checkpoint}}});
  const auto write = write_data != nullptr ? write_data : (arguments.shows_all ? write_full_table : write_table);
  output->write([&](const TextSink& sink) { write(results, sink); });
  if (reports) save_whole(*arguments.report, writer_of(priced.html));
  return faulty ? faulty_trades : success;
}

int calibrate(const Job& job, const PriceArguments& arguments) {
  const Output output(arguments.output, job);
  check_files(arguments, job);
  Engine engine(arguments.options);
  CalibrationReport fitted;
  try {
    Interruptible until_fitted;
    const Control control = {.cancel = until_fitted.control().cancel};  // a fit knows no share that is done
    fitted = arguments.report ? engine.report_calibration(job, control, arguments.command, report_options(arguments))
                              : CalibrationReport{engine.calibrate(job, control), {}};
  } catch (const Cancelled&) {
    exit_on_exception();
  }
  const Calibration& found = fitted.calibration;
  if (!found.run.gpu_failure.empty() && output.wants("csv"))
    report(std::array{Fault{"lockstep", found.run.gpu_failure}});
  output.write(
      writer_of(output.wants("json") ? to_json(found) : (output.wants("csv") ? to_csv(found) : to_table(found))));
  if (arguments.report) save_whole(*arguments.report, writer_of(fitted.html));
  return success;
}

int explain(const JobArguments& job, const PathArguments& path, const EngineOptions& options,
            const OutputArguments& arguments) {
  const Job loaded = load_job(job);
  const Output output(arguments, loaded);
  const Explanation explanation = Engine(options).explain(loaded, path.id, read_whole_number(path.number, "--path"));
  report(explanation.faults);
  output.write(writer_of(output.wants("json") ? to_json(explanation) : to_table(explanation)));
  return explanation.faults.empty() ? success : faulty_trades;
}

int check(const JobArguments& job) {
  const Job loaded = load_job(job);
  std::vector<Fault> faults = loaded.faults();
  std::ranges::move(loaded.scenario_faults(), std::back_inserter(faults));
  report(faults);
  if (!faults.empty()) return faulty_trades;
  print(fmt::format("ok: {} trade{}\n", loaded.size(), loaded.size() == 1 ? "" : "s"));
  return success;
}

}  // namespace lockstep::cli
