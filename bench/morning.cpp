// A morning run's large parts: a book under a history of moves, and reading a book from CSV.
#include <sstream>

#include "bench/desk_book.hpp"
#include "bench/timing.hpp"
#include "lockstep/lockstep.hpp"

namespace lockstep::bench {
namespace {

// Each day moves every spot, every vol and the rate.
std::string history(int days) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): the same days every time
  const auto move = [&](double most) { return most * (static_cast<double>(random() % 2001) / 1000 - 1); };
  std::string text = "name,rate";
  for (int i = 0; i < DeskBook::stocks; ++i) text += fmt::format(",spot.S{0},vol.S{0}", i);
  for (int day = 0; day < days; ++day) {
    text += fmt::format("\nday {},{}", day, move(0.001));
    for (int i = 0; i < DeskBook::stocks; ++i) {
      const double spot = move(0.03);
      text += fmt::format(",{},{}", spot, move(0.01));
    }
  }
  return text;
}

// Seven in ten are Europeans, and the rest Asians and barriers.
std::string options(int trades) {
  constexpr std::array kinds = {"asian,1M,,,", "barrier,,out,70,continuous", "barrier,,in,70,continuous",
                                "european,,,,"};
  std::string text =
      "id,tags.desk,underlying,quantity,option,strike,expiry,type,fixings.every,knock,lower,monitoring\n";
  for (int i = 0; i < trades; ++i) {
    text += fmt::format("T{},desk {},S{},{},{},{},{}-{:02}-15,{}\n", i, i % 7, i % 37, i % 1999 - 999,
                        i % 3 == 0 ? "put" : "call", 80 + i % 4001 / 100.0, 2027 + i % 23 / 12, 1 + i % 23 % 12,
                        kinds.at(std::min(i % 10, 3)));
  }
  return text;
}

std::string options_job(std::string_view settings) {
  std::string job =
      fmt::format("valuation_date: 2026-06-15\ninstruments: book.csv\n{}market:\n  rate: 3%\n  assets:\n", settings);
  for (int i = 0; i < DeskBook::stocks; ++i)
    job += fmt::format("    S{}: {{spot: 100, model: {{type: black_scholes, vol: 25%}}}}\n", i);
  return job;
}

Job job_of(const std::string& job, const Attachments& files) {
  std::istringstream text(job);
  return read_job(text, "job.yaml", {}, files);
}

// make(days) gives the job. A short history comes first, for its kernels.
void add_history(const std::string& name, int days, const std::function<Job(int)>& make) {
  add(fmt::format("morning/{}/{}", name, days), [=](benchmark::State& state) {
    if (this_machine().gpus.empty()) return state.SkipWithError("no GPU");
    Engine engine({.device = Device::cuda});
    engine.price(make(16));
    const Job job = make(days);
    for ([[maybe_unused]] auto iteration : state) {
      if (!engine.price(job).var->faults.empty()) state.SkipWithError("a row failed");
    }
    state.counters["peak_mb"] = peak_megabytes();
  })->Iterations(1);
}

// make(trades) gives the job's text and its table.
void add_reading(const std::string& name, int trades,
                 const std::function<std::pair<std::string, std::string>(int)>& make) {
  add(fmt::format("morning/read/{}/{}", name, trades), [=](benchmark::State& state) {
    const auto [job, table] = make(trades);
    const Attachments files = {{"book.csv", table}};
    for ([[maybe_unused]] auto iteration : state) {
      std::optional<Job> read = job_of(job, files);
      if (!read->faults().empty()) state.SkipWithError("a trade is faulty");
      state.PauseTiming();
      read.reset();
      state.ResumeTiming();
    }
    state.counters["peak_mb"] = peak_megabytes();
  })->Iterations(3);
}

const bool has_morning_benchmarks = [] {
  add_history("desk/500", 250, [](int days) {
    return job_of(DeskBook().text(500, "simulation: {paths: 8192}\nscenarios: moves.csv\nvar: {confidence: 99%}\n"),
                  {{"moves.csv", history(days)}});
  });
  for (const int trades : {2000, 20'000}) {
    add_history(fmt::format("options/{}", trades), 500, [=](int days) {
      return job_of(
          options_job("simulation: {paths: 8192}\nscenarios: moves.csv\nvar: {confidence: 99%, rows: false}\n"),
          {{"book.csv", options(trades)}, {"moves.csv", history(days)}});
    });
  }
  for (const int trades : {20'000, 200'000}) {
    add_reading("options", trades, [](int count) { return std::pair(options_job(""), options(count)); });
    add_reading("desk", trades, [](int count) { return DeskBook().text_and_table(count, ""); });
  }
  return true;
}();

}  // namespace
}  // namespace lockstep::bench
