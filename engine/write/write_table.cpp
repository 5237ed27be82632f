// Results as tables for a reader: the rows, their Greeks, any notes, and the totals; or a summary of a large book.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "engine/market/clock.hpp"
#include "engine/write/exposure_table.hpp"
#include "engine/write/table_cells.hpp"
#include "engine/write/totals_table.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

// A book of more trades and more lines than these gets a brief table.
constexpr std::size_t few_trades = 10;
constexpr std::size_t few_lines = 100;
constexpr std::size_t listed_trades = 10;
constexpr std::size_t listed_notes = 10;

using Rows = std::vector<const Row*>;

std::string tags_text(const Row& row) {
  std::string text;
  for (const auto& [tag, value] : row.tags ? *row.tags : Tags())
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", tag, value);
  return text;
}

std::string local_price_of(const Row& row) {
  const double local = row.local_price.value_or(0);
  return in_currency(to_error(local, row.price != 0 ? row.std_error * std::abs(local / row.price) : 0), row.currency);
}

void list_prices(const Rows& rows, const char* title, const std::string& currency, const AddLine& add) {
  const auto any_row = [&](const auto& test) {
    return std::ranges::any_of(rows, [&](const Row* row) { return test(*row); });
  };
  const bool has_scenarios = any_row([](const Row& row) { return row.scenario != "base"; });
  const bool has_paid = any_row([](const Row& row) { return row.paid.value_or(0) != 0; });
  const bool has_tags = any_row([](const Row& row) { return row.tags != nullptr; });
  const auto is_foreign = [&](const Row& row) { return row.status == Status::ok && row.currency != currency; };
  const bool has_foreign = any_row(is_foreign);
  TableLine head = {title, in_currency("price", currency), "std error", "95% interval", "paths"};
  if (has_foreign) head.emplace_back("local price");
  if (has_scenarios) head.insert(head.begin() + 1, "scenario");
  if (has_scenarios) head.insert(head.end(), {"change", "std error"});
  if (has_paid) head.emplace_back("paid");
  const std::size_t figures = head.size();
  if (has_tags) head.emplace_back("tags");
  add(head);
  for (const Row* own : rows) {
    const Row& row = *own;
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
    if (const auto& change = row.change; change && (row.status == Status::ok || row.paid)) {
      line.resize(figures - (has_paid ? 3 : 2));
      line.insert(line.end(),
                  {to_error(change->value, change->std_error), to_error(change->std_error, change->std_error)});
      if (has_paid && row.paid) line.push_back(to_error(*row.paid, change->std_error));
    }
    if (row.tags && !row.change) {
      line.resize(figures);
      line.push_back(tags_text(row));
    }
    add(line);
  }
}

void list_greeks(const std::vector<Row>& rows, const AddLine& add) {
  add({"id", "greek", "input", "value", "std error"});
  for (const Row& row : rows) {
    for (const Sensitivity& greek : row.greeks) {
      const double error = greek.std_error;
      add({name_of(row), label_of(greek), greek.input, to_error(greek.value, error), to_error(error, error)});
    }
  }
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
    parts.push_back(fmt::format("{:.1f}% at {}", 100 * chance.probability, when_text(chance)));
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
  if (has_notes) sink("\n");
}

void write_prices(const Rows& rows, const char* title, const Results& results, const TextSink& sink) {
  write_text_table([&](const AddLine& add) { list_prices(rows, title, results.reporting_currency, add); }, sink);
  sink("\n");
}

void write_rows(const Results& results, const TextSink& sink) {
  Rows rows;
  std::vector<NamedPnl> pnls;
  for (const Row& row : results.rows) {
    rows.push_back(&row);
    if (row.pnl) pnls.emplace_back(row.id, row.pnl.get());
  }
  write_prices(rows, "id", results, sink);
  if (std::ranges::any_of(results.rows, [](const Row& row) { return !row.greeks.empty(); })) {
    write_text_table([&](const AddLine& add) { list_greeks(results.rows, add); }, sink);
    sink("\n");
  }
  sink(pnl_tables(pnls));
  write_notes(results, sink);
}

// Errors come first, and a note that many rows have is given once.
void write_first_notes(const Results& results, const TextSink& sink) {
  std::vector<std::string> listed;
  std::size_t others = 0;
  const auto note = [&](const char* kind, const Row& row, const std::string& text) {
    if (listed.size() == listed_notes || std::ranges::count(listed, text) > 0) return void(++others);
    sink(fmt::format("{}: {}: {}\n", kind, name_of(row), printable(listed.emplace_back(text))));
  };
  for (const Row& row : results.rows) {
    if (row.status == Status::error) note("error", row, message(row.faults));
  }
  for (const Row& row : results.rows) {
    for (const std::string& warning : row.warnings) note("warning", row, warning);
  }
  if (others > 0) sink(fmt::format("and {} more errors and warnings\n", others));
  if (!listed.empty()) sink("\n");
}

void write_largest_rows(const Results& results, const TextSink& sink) {
  Rows rows;
  for (const Row& row : results.rows) {
    if (row.scenario == "base") rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(), [](const Row* row) { return std::abs(row->price); });
  rows.resize(std::min(rows.size(), listed_trades));
  write_prices(rows, "largest trades", results, sink);
  write_first_notes(results, sink);
  sink("This is a summary; --all gives every line.\n");
}

void write_ending(const Results& results, const TextSink& sink) {
  if (const std::string& failure = results.run.gpu_failure; !failure.empty())
    sink(fmt::format("warning: {}\n\n", printable(failure)));
  sink(fmt::format("digest {}\n{:.3f} s on {}\n", results.digest, results.run.seconds, to_string(results.run)));
}

}  // namespace

std::string to_string(const Run& run) {
  if (run.ranks > 1) return fmt::format("{} ranks, {} of them with a GPU", run.ranks, run.gpu_ranks);
  if (!run.device.starts_with("cpu")) return run.device;
  return fmt::format("{} ({}, {} thread{})", run.device, run.simd, run.threads, run.threads == 1 ? "" : "s");
}

void write_table(const Results& results, const TextSink& sink) {
  std::size_t lines = results.rows.size();
  for (const Row& row : results.rows) lines += row.greeks.size() + row.warnings.size();
  const bool is_large = !results.totals.empty() && results.totals.front().trades > few_trades && lines > few_lines;
  if (!is_large) write_rows(results, sink);
  sink(totals_tables(results, is_large || results.totals.size() > few_lines));
  write_exposure_tables(results, true, sink);
  if (is_large) write_largest_rows(results, sink);
  write_ending(results, sink);
}

void write_full_table(const Results& results, const TextSink& sink) {
  write_rows(results, sink);
  sink(totals_tables(results, false));
  write_exposure_tables(results, false, sink);
  write_ending(results, sink);
}

}  // namespace lockstep
