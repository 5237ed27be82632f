// Results as tables for a reader: the rows, their Greeks, any notes, and the totals.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/job/clock.hpp"
#include "engine/report/text_table.hpp"
#include "engine/report/totals.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

using Cells = std::vector<std::vector<std::string>>;

// With enough decimals to show two digits of the error.
std::string to_error(double value, double error) {
  return fmt::format("{:.{}f}", value,
                     error == 0 ? 6 : std::clamp(1 - static_cast<int>(std::floor(std::log10(error))), 2, 12));
}

std::string name_of(const Row& row) {
  return printable(row.scenario == "base" ? row.id : row.id + " in " + row.scenario);
}

std::string prices_table(const std::vector<Row>& rows, bool has_scenarios) {
  Cells cells = {{"id", "price", "std error", "95% interval", "paths"}};
  if (has_scenarios) cells = {{"id", "scenario", "price", "std error", "95% interval", "paths", "change", "std error"}};
  for (const Row& row : rows) {
    std::vector<std::string>& line = cells.emplace_back(1, row.id);
    if (has_scenarios) line.push_back(row.scenario);
    const auto number = [&](double x) { return to_error(x, row.std_error); };
    if (row.status != Status::ok) {
      line.emplace_back(to_string(row.status));
      continue;
    }
    line.insert(line.end(),
                {number(row.price), number(row.std_error),
                 fmt::format("{} to {}", number(row.price - row.margin()), number(row.price + row.margin())),
                 std::to_string(row.paths)});
    if (const auto& change = row.change)
      line.insert(line.end(),
                  {to_error(change->value, change->std_error), to_error(change->std_error, change->std_error)});
  }
  return text_table(cells) + '\n';
}

std::string greeks_table(const std::vector<Row>& rows) {
  Cells cells = {{"id", "greek", "input", "value", "std error"}};
  for (const Row& row : rows) {
    for (const auto& [greek, input, value, error] : row.greeks) {
      cells.push_back(
          {name_of(row), std::string(to_string(greek)), input, to_error(value, error), to_error(error, error)});
    }
  }
  return cells.size() > 1 ? text_table(cells) + '\n' : "";
}

// They take the decimals of the least certain row.
std::string totals_table(const std::vector<Row>& rows, bool has_scenarios) {
  Cells cells = {{"scenario", "total"}};
  if (has_scenarios) cells[0].emplace_back("change");
  for (const auto& [name, price, change, error, failed] : totals(rows)) {
    std::vector<std::string>& line = cells.emplace_back(std::vector{std::string(name), to_error(price.value, error)});
    if (has_scenarios) line.push_back(name == "base" ? "" : to_error(change.value, error));
    if (failed > 0) line.push_back(fmt::format("without {} that failed", failed));
  }
  return rows.size() > 1 ? text_table(cells) + '\n' : "";
}

// A long list is summed up.
std::string exercise_note(const Row& row) {
  std::string note;
  if (const auto& bound = row.upper_bound) {
    note = fmt::format("{}: upper bound {}, std error {}\n", name_of(row), to_error(bound->value, bound->std_error),
                       to_error(bound->std_error, bound->std_error));
  }
  if (row.exercise.empty()) return note;
  if (row.exercise[0].time == 0 && row.exercise[0].probability == 1) return note + name_of(row) + ": exercised today\n";
  std::vector<std::string> parts;
  double early = 0;
  for (const Chance& chance : row.exercise) {
    const std::string when = chance.date ? to_string(*chance.date) : fmt::format("{:.4g}Y", chance.time);
    parts.push_back(fmt::format("{:.1f}% at {}", 100 * chance.probability, when));
    if (&chance != &row.exercise.back()) early += chance.probability;
  }
  if (parts.size() > 6)
    parts = {fmt::format("{:.1f}% on {} earlier dates", 100 * early, parts.size() - 1), parts.back()};
  return note + fmt::format("{}: exercised or called {}\n", name_of(row), fmt::join(parts, ", "));
}

}  // namespace

std::string to_string(const Run& run) {
  if (run.ranks > 1) return fmt::format("{} ranks, {} of them with a GPU", run.ranks, run.gpu_ranks);
  if (!run.device.starts_with("cpu")) return run.device;
  return fmt::format("{} ({}, {} thread{})", run.device, run.simd, run.threads, run.threads == 1 ? "" : "s");
}

std::string to_table(const Results& results) {
  std::string notes;
  for (const Row& row : results.rows) {
    notes += exercise_note(row);
    for (const std::string& warning : row.warnings)
      notes += fmt::format("warning: {}: {}\n", name_of(row), printable(warning));
    if (row.status == Status::error) notes += fmt::format("error: {}: {}\n", name_of(row), message(row.faults));
  }
  const Run& run = results.run;
  if (!run.gpu_failure.empty()) notes += fmt::format("warning: the CPU took over: {}\n", printable(run.gpu_failure));
  const bool has_scenarios = std::ranges::any_of(results.rows, [](const Row& row) { return row.scenario != "base"; });
  return fmt::format("{}{}{}{}digest {}\n{:.3f} s on {}\n", prices_table(results.rows, has_scenarios),
                     greeks_table(results.rows), notes.empty() ? "" : notes + '\n',
                     totals_table(results.rows, has_scenarios), results.digest, run.seconds, to_string(run));
}

}  // namespace lockstep
