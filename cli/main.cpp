// The command line's arguments and exit statuses.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace lockstep::cli {
namespace {

constexpr const char* footer = R"(Examples:
  lockstep price configs/asian.yaml
  lockstep price book.yaml --device cuda --paths 1e8 --output prices.csv
  lockstep compare configs/asian.yaml
  lockstep explain configs/autocallable.yaml --path 7

Exit status: 0 all priced; 1 some instruments are faulty and the rest are priced; 2 the job or the call is
faulty and nothing is priced; 3 a device, memory or output failure; 130 interrupted.)";

CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& value, const std::string& help,
                        const std::vector<std::string>& choices) {
  return command.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case))->type_name("");
}

void add_job(CLI::App& command, JobArguments& job) {
  command.add_option("JOB", job.file, "A YAML or JSON job; - reads standard input")->required()->type_name("");
  command.add_option("--paths", job.paths, "Overrides the job and its instruments; like 1e6")->type_name("N");
  command.add_option("--seed", job.seed, "Overrides the job and its instruments")->type_name("N");
  command.add_option("--generator", job.generator, "Overrides the job and its instruments")->type_name("NAME");
}

void add_output(CLI::App& command, OutputArguments& output, const std::vector<std::string>& formats) {
  add_choice(command, "--format", output.format, "Default: by the output's ending, or table", formats);
  command.add_option("-o,--output", output.file, "Write here, whole or not at all")->type_name("FILE");
}

void set_device(const std::string& text, EngineOptions& options) {
  const std::string name = CLI::detail::to_lower(text);
  if (name.starts_with("cuda:")) {
    options.gpu = static_cast<int>(std::min<std::uint64_t>(read_whole_number(name.substr(5), "--device"), 1 << 30));
  } else if (name != "auto" && name != "cpu" && name != "cuda") {
    throw JobError("--device", "must be auto, cpu, cuda or cuda:N");
  }
  options.device = name == "auto" ? Device::automatic : (name == "cpu" ? Device::cpu : Device::cuda);
}

void add_engine(CLI::App& command, EngineOptions& options) {
  const std::string group = "Where it runs (never changes a result)";
  command
      .add_option_function<std::string>(
          "--device", [&](const std::string& text) { set_device(text, options); },
          "auto (default), cpu, cuda or cuda:N")
      ->type_name("NAME")
      ->group(group);
  const std::map<std::string, Simd> sets = {
      {"auto", Simd::automatic}, {"scalar", Simd::scalar}, {"avx2", Simd::avx2}, {"avx512", Simd::avx512}};
  command
      .add_option_function<std::string>(
          "--simd", [&options, sets](const std::string& name) { options.simd = sets.at(name); }, "Default: the best")
      ->transform(CLI::IsMember(sets, CLI::ignore_case))
      ->type_name("")
      ->group(group);
  const auto add_count = [&](const char* name, int& value, int most, const char* help) {
    command.add_option(name, value, help)->check(CLI::Range(1, most).description(""))->type_name("N")->group(group);
  };
  add_count("--threads", options.threads, 1024, "CPU threads; default: one for each core");
  add_count("--block-size", options.block_size, 1024, "Threads in a CUDA block, up to 1024");
  add_count("--cuda-streams", options.cuda_streams, 32, "Concurrent CUDA streams, up to 32");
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

int run(int argc, char** argv) {
  CLI::App app("Monte Carlo option pricing with the same bits on every GPU and CPU.", "lockstep");
  app.footer(footer);
  app.set_version_flag("--version", fmt::format("lockstep {} (numerics {})", LOCKSTEP_VERSION, numerics_version));
  app.require_subcommand(0, 1);
  int status = refused;
  const auto add_command = [&](const char* name, const char* help, const std::function<int()>& action) -> CLI::App& {
    return *app.add_subcommand(name, help)->footer("")->callback([&status, action] { status = action(); });
  };

  JobArguments job;
  EngineOptions options;
  OutputArguments output;
  PathArguments path;
  DrawArguments draws;
  CLI::App& pricing = add_command("price", "Price a job", [&] { return price(job, options, output); });
  add_job(pricing, job);
  add_output(pricing, output, {"table", "json", "csv"});
  add_engine(pricing, options);
  CLI::App& comparing = add_command("compare", "Price a job on one core, all cores and each GPU, and compare digests",
                                    [&] { return compare(job, options); });
  add_job(comparing, job);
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
    return app.exit(error) == 0 ? success : refused;
  }
  if (app.get_subcommands().empty()) std::fputs(app.help().c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace lockstep::cli

int main(int argc, char** argv) {
  using namespace lockstep;
  const auto fail = [](const char* prefix, const char* message, int status) {
    std::fprintf(stderr, "%s%s\n", prefix, message);
    return status;
  };
  cli::handle_interrupts();
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file-size limit is an error to clean up after
  try {
    return cli::run(argc, argv);
  } catch (const JobError& error) {
    return fail("", error.what(), cli::refused);
  } catch (const Cancelled&) {
    return fail("lockstep: ", "interrupted", cli::interrupted);
  } catch (const std::bad_alloc&) {
    return fail("lockstep: ", "out of memory", cli::failure);
  } catch (const std::exception& error) {
    return fail("lockstep: ", error.what(), cli::failure);
  }
}
