// The commands that show what the machine has, and race its processors on one job.
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"
#include "engine/base/wording.hpp"

namespace lockstep::cli {
namespace {

struct Contender {
  std::string name;
  EngineOptions options;
};

std::vector<Contender> contenders(const Machine& machine, const EngineOptions& asked) {
  const Simd simd = asked.simd == Simd::automatic ? machine.simd.back() : asked.simd;
  std::vector<Contender> all;
  for (const int threads : std::set{1, asked.threads > 0 ? asked.threads : machine.cores}) {
    all.push_back({fmt::format("cpu, {} thread{} ({})", threads, threads == 1 ? "" : "s", to_string(simd)), asked});
    all.back().options.device = Device::cpu;
    all.back().options.threads = threads;
  }
  if (asked.device == Device::cuda) all.push_back({fmt::format("cuda:{}", asked.gpu), asked});
  const bool each_gpu = asked.device == Device::automatic || asked.device == Device::all;
  for (int i = 0; each_gpu && i < std::ssize(machine.gpus); ++i) {
    all.push_back({fmt::format("cuda:{} ({})", i, machine.gpus[i].name), asked});
    all.back().options.device = Device::cuda;
    all.back().options.gpu = i;
  }
  if (asked.device == Device::all) all.push_back({"all", asked});
  return all;
}

struct Timing {
  double first, warm;  // in seconds
  Results results;
};

Timing race(const Contender& contender, const Job& job, std::set<std::string>& digests) {
  Engine engine(contender.options);
  Results results;
  const auto timed = [&] {
    results = engine.price(job, Interruptible(contender.name + ' ').control());
    if (contender.options.device == Device::cuda && !results.run.gpu_failure.empty())
      throw DeviceError(results.run.gpu_failure);  // some rows did not fit there
    digests.insert(results.digest);
    return results.run.seconds;
  };
  // A CPU has little to warm up, so a long run there is not repeated.
  const double first = timed();
  const double warm = contender.options.device == Device::cpu && first > 1 ? first : timed();
  return {first, warm, std::move(results)};
}

// A table on standard output grows as the contenders finish. Anything else is written at the end.
class Scoreboard {
 public:
  Scoreboard(const Output& output, std::span<const Contender> all) : output_(output) {
    for (const Contender& contender : all) width_ = std::max(width_, contender.name.size());
    add_line(
        fmt::format("{:<{}}  {:>10}  {:>10}  {:>9}  digest", "device", width_, "first (s)", "warm (s)", "speed-up"));
  }

  void add(const std::string& name, const Timing& timing) {
    if (json_["devices"].empty()) one_core_ = timing.warm;
    const double speed_up = one_core_ / timing.warm;
    add_line(fmt::format("{:<{}}  {:>10.4f}  {:>10.4f}  {:>8.1f}x  {}", name, width_, timing.first, timing.warm,
                         speed_up, timing.results.digest));
    json_["devices"].push_back({{"name", name},
                                {"first_seconds", timing.first},
                                {"warm_seconds", timing.warm},
                                {"speed_up", speed_up},
                                {"digest", timing.results.digest}});
  }

  void leave_out(const std::string& name, const std::string& reason) {
    add_line(fmt::format("{:<{}}  left out: {}", name, width_, printable(reason, "\n")));
    json_["left_out"].push_back({{"name", name}, {"reason", reason}});
  }

  void finish(const Machine& machine, bool digests_agree) {
    if (machine.gpus.empty()) {
      add_line("no GPU: " + machine.why_no_gpu);
      json_["why_no_gpu"] = machine.why_no_gpu;
    }
    if (digests_agree) add_line("all digests are the same");
    json_["digests_agree"] = digests_agree;
    if (output_.wants("json"))
      return output_.write(writer_of(json_.dump(2, ' ', true, Json::error_handler_t::replace) + '\n'));
    if (!output_.is_standard()) output_.write(writer_of(table_));
  }

 private:
  using Json = nlohmann::ordered_json;

  void add_line(const std::string& line) {
    table_ += line + '\n';
    if (output_.is_standard() && !output_.wants("json")) print(line + '\n');
  }

  const Output& output_;
  std::size_t width_ = 0;
  double one_core_ = 0;
  std::string table_;
  Json json_ = {
      {"version", 1}, {"numerics", numerics_version}, {"devices", Json::array()}, {"left_out", Json::array()}};
};

}  // namespace

int compare(const JobArguments& job, const EngineOptions& options, const OutputArguments& arguments) {
  const Job loaded = load_job(job);
  const Output output(arguments, loaded);
  const Machine machine = this_machine();
  const std::vector<Contender> all = contenders(machine, options);
  // What was asked for by name is tried first, so that no long run comes before its refusal.
  if (options.device == Device::cuda || options.simd != Simd::automatic) Engine{options};

  Scoreboard scoreboard(output, all);
  std::set<std::string> digests;
  Results results;
  for (const Contender& contender : all) {
    try {
      Timing timing = race(contender, loaded, digests);
      scoreboard.add(contender.name, timing);
      results = std::move(timing.results);
    } catch (const DeviceError& error) {
      if (options.device == Device::cuda) throw;
      scoreboard.leave_out(contender.name, error.what());
    }
  }
  const bool faulty = report_faults(results);
  scoreboard.finish(machine, digests.size() <= 1);
  if (digests.size() > 1) throw DeviceError("the digests differ");
  return faulty ? faulty_trades : success;
}

int devices() {
  const Machine machine = this_machine();
  std::vector<std::string_view> sets(machine.simd.size());
  std::transform(machine.simd.rbegin(), machine.simd.rend(), sets.begin(), [](Simd simd) { return to_string(simd); });
  print(fmt::format("cpu     {} cores; {}\n", machine.cores, fmt::join(sets, ", ")));
  for (std::size_t i = 0; i < machine.gpus.size(); ++i) {
    const Gpu& gpu = machine.gpus[i];
    print(fmt::format("cuda:{}  {}; sm_{}, {} multiprocessors, {} MiB\n", i, gpu.name, gpu.architecture,
                      gpu.multiprocessors, gpu.memory_bytes >> 20));
    try {
      // Only opening it shows that another process has it to itself, or has filled it.
      Engine{{.device = Device::cuda, .gpu = static_cast<int>(i)}};
    } catch (const DeviceError& error) {
      print(fmt::format("        {}\n", error.what()));
    }
  }
  if (machine.gpus.empty()) print(fmt::format("no GPU: {}\n", machine.why_no_gpu));
  return success;
}

}  // namespace lockstep::cli
