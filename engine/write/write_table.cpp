// Results as tables for a reader: the rows, their Greeks, any notes, and the totals.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "engine/analyses/totals.hpp"
#include "engine/market/clock.hpp"
#include "engine/write/text_table.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

// With enough decimals to show two digits of the error.
std::string to_error(double value, double error) {
  return fmt::format("{:.{}f}", value,
                     error == 0 ? 6 : std::clamp(1 - static_cast<int>(std::floor(std::log10(error))), 2, 12));
}

std::string name_of(const Row& row) {
  return printable(row.scenario == "base" ? row.id : row.id + " in " + row.scenario);
}

std::string in_currency(const std::string& text, const std::string& currency) {
  return currency.empty() ? text : text + ' ' + currency;
}

std::string local_price_of(const Row& row) {
  const double local = row.local_price.value_or(0);
  return in_currency(to_error(local, row.price != 0 ? row.std_error * std::abs(local / row.price) : 0), row.currency);
}

void list_prices(const Results& results, bool has_scenarios, const AddLine& add) {
  const std::string& currency = results.reporting_currency;
  const auto is_foreign = [&](const Row& row) { return row.status == Status::ok && row.currency != currency; };
  const bool has_foreign = std::ranges::any_of(results.rows, is_foreign);
  TableLine head = {"id", in_currency("price", currency), "std error", "95% interval", "paths"};
  if (has_foreign) head.emplace_back("local price");
  if (has_scenarios) head.insert(head.begin() + 1, "scenario");
  if (has_scenarios) head.insert(head.end(), {"change", "std error"});
  add(head);
  for (const Row& row : results.rows) {
    TableLine line = {row.id};
    if (has_scenarios) line.push_back(row.scenario);
    const auto number = [&](double x) { return to_error(x, row.std_error); };
    if (row.status == Status::ok) {
      line.insert(line.end(),
                  {number(row.price), number(row.std_error),
                   fmt::format("{} to {}", number(row.price - row.margin()), number(row.price + row.margin())),
                   std::to_string(row.paths)});
      if (has_foreign) line.push_back(is_foreign(row) ? local_price_of(row) : "");
    } else {
      line.emplace_back(to_string(row.status));
    }
    if (const auto& change = row.change; change && row.status == Status::ok)
      line.insert(line.end(),
                  {to_error(change->value, change->std_error), to_error(change->std_error, change->std_error)});
    add(line);
  }
}

void list_greeks(const std::vector<Row>& rows, const AddLine& add) {
  add({"id", "greek", "input", "value", "std error"});
  for (const Row& row : rows) {
    for (const auto& [greek, input, value, error] : row.greeks)
      add({name_of(row), std::string(to_string(greek)), input, to_error(value, error), to_error(error, error)});
  }
}

// They take the decimals of the least certain row.
std::string totals_table(const Results& results, bool has_scenarios) {
  const std::vector<Row>& rows = results.rows;
  std::vector<TableLine> cells = {{"scenario", in_currency("total", results.reporting_currency)}};
  if (has_scenarios) cells[0].emplace_back("change");
  for (const auto& [name, price, change, error, failed] : totals(rows)) {
    std::vector<std::string>& line = cells.emplace_back(std::vector{std::string(name), to_error(price.value, error)});
    if (has_scenarios) line.push_back(name == "base" ? "" : to_error(change.value, error));
    if (failed > 0) line.push_back(fmt::format("without {} that failed", failed));
  }
  return rows.size() > 1 ? text_table(cells) + '\n' : "";
}

std::string figure_note(const Row& row, std::string_view name, const std::optional<Figure>& figure) {
  if (!figure) return "";
  return fmt::format("{}: {} {}, std error {}\n", name_of(row), name, to_error(figure->value, figure->std_error),
                     to_error(figure->std_error, figure->std_error));
}

// A long list is summed up.
std::string exercise_note(const Row& row) {
  std::string note =
      figure_note(row, "lower bound", row.lower_bound) + figure_note(row, "upper bound", row.upper_bound);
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

void write_notes(const Results& results, const TextSink& sink) {
  bool has_notes = false;
  const auto note = [&](const std::string& text) {
    has_notes = has_notes || !text.empty();
    sink(text);
  };
  for (const Row& row : results.rows) {
    note(figure_note(row, "solved", row.solved) + exercise_note(row) + figure_note(row, "step bias", row.step_bias));
    for (const std::string& warning : row.warnings)
      note(fmt::format("warning: {}: {}\n", name_of(row), printable(warning)));
    if (row.status == Status::error) note(fmt::format("error: {}: {}\n", name_of(row), message(row.faults)));
  }
  if (const std::string& failure = results.run.gpu_failure; !failure.empty())
    note(fmt::format("warning: {}\n", printable(failure)));
  if (has_notes) sink("\n");
}

}  // namespace

std::string to_string(const Run& run) {
  if (run.ranks > 1) return fmt::format("{} ranks, {} of them with a GPU", run.ranks, run.gpu_ranks);
  if (!run.device.starts_with("cpu")) return run.device;
  return fmt::format("{} ({}, {} thread{})", run.device, run.simd, run.threads, run.threads == 1 ? "" : "s");
}

void write_table(const Results& results, const TextSink& sink) {
  const std::vector<Row>& rows = results.rows;
  const bool has_scenarios = std::ranges::any_of(rows, [](const Row& row) { return row.scenario != "base"; });
  write_text_table([&](const AddLine& add) { list_prices(results, has_scenarios, add); }, sink);
  sink("\n");
  if (std::ranges::any_of(rows, [](const Row& row) { return !row.greeks.empty(); })) {
    write_text_table([&](const AddLine& add) { list_greeks(rows, add); }, sink);
    sink("\n");
  }
  write_notes(results, sink);
  sink(fmt::format("{}digest {}\n{:.3f} s on {}\n", totals_table(results, has_scenarios), results.digest,
                   results.run.seconds, to_string(results.run)));
}

}  // namespace lockstep
