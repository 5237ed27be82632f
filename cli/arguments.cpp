// The arguments of lockstep and of lockstep-mpi.
#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string.hpp>
#include <sstream>

#include "engine/base/wording.hpp"

namespace lockstep::cli {
namespace {

constexpr const char* footer = R"(Examples:
  lockstep price configs/asian.yaml
  lockstep price book.yaml --device cuda --paths 1e8 --output prices.csv
  lockstep price configs/autocallable.yaml --report note.html
  lockstep price configs/morning/job.yaml --units desk --report morning.html
  lockstep calibrate configs/quotes.yaml --report fit.html
  lockstep compare configs/asian.yaml
  lockstep explain configs/autocallable.yaml --path 7

Exit status: 0 all priced; 1 some instruments are faulty and the rest are priced; 2 the job or the call is
faulty and nothing is priced; 3 a device, memory or output failure; 130 Ctrl-C; 143 SIGTERM.)";

CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& value, const std::string& help,
                        const std::vector<std::string>& choices) {
  return command.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case))->type_name("");
}

void add_job_file(CLI::App& command, JobArguments& job) {
  command.add_option("JOB", job.file, "A YAML or JSON job; - reads standard input")->required()->type_name("");
}

void add_job(CLI::App& command, JobArguments& job) {
  add_job_file(command, job);
  command.add_option("--paths", job.paths, "Overrides the job and its instruments; like 1e6")->type_name("N");
  command.add_option("--seed", job.seed, "Overrides the job and its instruments")->type_name("N");
  command.add_option("--generator", job.generator, "Overrides the job and its instruments")->type_name("NAME");
}

void add_output(CLI::App& command, OutputArguments& output, const std::vector<std::string>& formats) {
  add_choice(command, "--format", output.format, "Default: by the output's ending, or table", formats);
  command.add_option("-o,--output", output.file, "Write here, whole or not at all")->type_name("FILE");
}

void add_engine(CLI::App& command, EngineOptions& options) {
  const std::string group = "Where it runs (never changes a result)";
  command
      .add_option_function<std::string>(
          "--device", [&](const std::string& text) { read_device(text, "--device", options); },
          "auto (default), cpu, cuda, cuda:N or all")
      ->type_name("NAME")
      ->group(group);
  command
      .add_option_function<std::string>(
          "--simd", [&](const std::string& text) { options.simd = read_simd(text, "--simd"); },
          "auto (default), scalar, avx2, avx512 or neon")
      ->type_name("NAME")
      ->group(group);
  const auto add_count = [&](const char* name, int& value, int most, const char* help) {
    command.add_option(name, value, help)->check(CLI::Range(1, most).description(""))->type_name("N")->group(group);
  };
  add_count("--threads", options.threads, 1024, "CPU threads; default: one for each usable core");
  add_count("--block-size", options.block_size, 1024, "Threads in a CUDA block, up to 1024");
  add_count("--cuda-streams", options.cuda_streams, 32, "Concurrent CUDA streams, up to 32");
  command
      .add_option_function<std::uint32_t>(
          "--gpu-memory", [&](std::uint32_t size) { options.gpu_memory_bytes = std::uint64_t{size} << 20; },
          "The most to allocate on each GPU")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->type_name("MIB")
      ->group(group);
}

void add_results(CLI::App& command, PriceArguments& arguments, const std::vector<std::string>& formats) {
  add_output(command, arguments.output, formats);
  CLI::Option* const report =
      command.add_option("--report", arguments.report, "Also write one HTML page with the results and charts")
          ->type_name("FILE");
  command.add_option("--title", arguments.title, "Of that page; default: the job's file")
      ->type_name("TEXT")
      ->needs(report);
  command.add_flag("--no-job-text", arguments.hides_job_text, "Leave the job's files out of that page")->needs(report);
}

void add_price(CLI::App& command, PriceArguments& arguments) {
  add_job(command, arguments.job);
  add_results(command, arguments, {"table", "json", "csv", "long", "totals", "profiles"});
  add_choice(command, "--units", arguments.units, "Of the Greeks: plain (default), or desk", {"plain", "desk"});
  command.add_flag("--all", arguments.shows_all, "Give a large book's table every line");
  command.add_option("--checkpoint", arguments.checkpoint, "Resume from here, and save here about every 2 s")
      ->type_name("FILE");
  add_engine(command, arguments.options);
}

std::string command_line(std::string program, int argc, char** argv) {
  const auto is_plain = boost::is_alnum(std::locale::classic()) || boost::is_any_of("%+,-./:=@_");
  for (const std::string word : std::span(argv, argc).subspan(std::min(argc, 1))) {
    program += !word.empty() && boost::all(word, is_plain)
                   ? ' ' + word
                   : fmt::format(" '{}'", boost::replace_all_copy(word, "'", R"('\'')"));
  }
  return program;
}

// Or prints the help that was asked for.
int explain_refusal(const CLI::App& app, const CLI::ParseError& error, std::ostream& out, std::ostream& errors) {
  std::ostringstream message;
  const int status = app.exit(error, out, message);
  errors << printable(message.view(), "\n");
  return status == 0 ? success : refused;
}

void add_version(CLI::App& app) {
  app.set_version_flag("--version", fmt::format("lockstep {} (numerics {})", LOCKSTEP_VERSION, numerics_version));
}

void add_draw(CLI::App& command, DrawArguments& draw) {
  const auto add = [&](const char* name, std::string& value, const char* type, const char* help) {
    command.add_option(name, value, help)->type_name(type)->capture_default_str();
  };
  add("--generator", draw.generator, "NAME", "mrg32k3a, philox, mt19937, mt2203 or sobol");
  add("--seed", draw.seed, "N", "64 bits");
  add("--stream", draw.stream, "N", "Which of the generator's streams; for sobol, which dimension");
  add("--skip", draw.skip, "N", "Integers to pass over first");
  add("--count", draw.count, "N", "Numbers to print");
  add_choice(command, "--as", draw.as, "What to print", {"integer", "uniform", "normal"})->capture_default_str();
  command.add_flag("--binary", draw.binary, "32-bit integers or doubles in the machine's byte order, not lines");
}

}  // namespace

int run_command(int argc, char** argv) {
  CLI::App app("Monte Carlo option pricing with the same bits on every GPU and CPU.", "lockstep");
  app.footer(footer);
  add_version(app);
  app.require_subcommand(0, 1);
  int status = refused;
  const auto add_command = [&](const char* name, const char* help, const std::function<int()>& action) -> CLI::App& {
    return *app.add_subcommand(name, help)->footer("")->callback([&status, action] { status = action(); });
  };

  PriceArguments given;
  given.command = command_line("lockstep", argc, argv);
  JobArguments& job = given.job;
  EngineOptions& options = given.options;
  OutputArguments& output = given.output;
  PathArguments path;
  DrawArguments draws;
  add_price(add_command("price", "Price a job", [&] { return price(load_job(job), given); }), given);
  CLI::App& calibrating = add_command("calibrate", "Fit a job's models to their quotes, without pricing",
                                      [&] { return calibrate(load_job(job), given); });
  add_job_file(calibrating, job);
  add_results(calibrating, given, {"table", "json", "csv"});
  add_engine(calibrating, options);
  CLI::App& comparing = add_command("compare", "Price a job on one core, all cores and each GPU, and compare digests",
                                    [&] { return compare(job, options, output); });
  add_job(comparing, job);
  add_output(comparing, output, {"table", "json"});
  add_engine(comparing, options);
  add_job(add_command("check", "Validate a job without pricing it", [&] { return check(job); }), job);
  CLI::App& explaining = add_command("explain", "Replay one path: its draws, levels and cash flows",
                                     [&] { return explain(job, path, options, output); });
  add_job(explaining, job);
  explaining.add_option("--id", path.id, "The instrument; needed if there are several")->type_name("ID");
  explaining.add_option("--path", path.number, "Counted from 0")->type_name("N")->capture_default_str();
  add_output(explaining, output, {"table", "json"});
  add_engine(explaining, options);
  add_draw(add_command("draw", "Print a generator's numbers", [&] { return draw(draws); }), draws);
  add_command("devices", "List what this machine can run on", devices);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return explain_refusal(app, error, std::cout, std::cerr);
  }
  if (app.get_subcommands().empty()) std::fputs(app.help().c_str(), stderr);
  return status;
}

std::variant<PriceArguments, int> parse_for_mpi(int argc, char** argv, std::ostream& out, std::ostream& errors) {
  CLI::App app("Prices one job on all ranks, with the bits that lockstep gives.", "mpirun -n N lockstep-mpi");
  add_version(app);
  app.require_subcommand(1);
  PriceArguments given;
  given.command = command_line("lockstep-mpi", argc, argv);
  given.options.gpu = -1;
  add_price(*app.add_subcommand("price", "Price a job"), given);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return explain_refusal(app, error, out, errors);
  }
  return given;
}

}  // namespace lockstep::cli
