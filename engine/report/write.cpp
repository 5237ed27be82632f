// Results as a table, as JSON and as CSV.
#include "lockstep/write.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/job/place.hpp"
#include "engine/report/json.hpp"
#include "engine/report/text_table.hpp"

namespace lockstep {
namespace {

// A spreadsheet would run text that starts like a formula, so that gets an apostrophe in front.
std::string csv_text(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool like_formula = first != std::string_view::npos && text.find_first_of("=+-@\t\r\n") == first;
  std::string cell = like_formula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

// Enough to show two digits of the error.
int decimals(const Row& row) {
  if (row.std_error == 0) return 6;
  return std::clamp(1 - static_cast<int>(std::floor(std::log10(row.std_error))), 2, 12);
}

std::vector<std::string> table_cells(const Row& row) {
  if (row.status != Status::ok) return {row.id, std::string(to_string(row.status))};
  const auto number = [&](double x) { return fmt::format("{:.{}f}", x, decimals(row)); };
  const double margin = row.margin();
  return {row.id, number(row.price), number(row.std_error),
          fmt::format("{} to {}", number(row.price - margin), number(row.price + margin)), std::to_string(row.paths)};
}

}  // namespace

std::string_view to_string(Status status) {
  return std::array{"ok", "expired", "error"}.at(static_cast<std::size_t>(status));
}

std::string to_table(const Results& results) {
  std::vector<std::vector<std::string>> cells = {{"id", "price", "std error", "95% interval", "paths"}};
  std::string notes;
  for (const Row& row : results.rows) {
    cells.push_back(table_cells(row));
    for (const std::string& warning : row.warnings)
      notes += printable(fmt::format("warning: {}: {}", row.id, warning)) + '\n';
    if (row.status == Status::error) notes += fmt::format("error: {}: {}\n", printable(row.id), message(row.faults));
  }
  const Run& run = results.run;
  const std::string cores = fmt::format(" ({}, {} thread{})", run.simd, run.threads, run.threads == 1 ? "" : "s");
  return fmt::format("{}\n{}digest {}\n{:.3f} s on {}{}\n", text_table(cells), notes.empty() ? "" : notes + '\n',
                     results.digest, run.seconds, run.device, run.device == "cpu" ? cores : "");
}

std::string to_json(const Results& results) {
  Json rows = Json::array();
  for (const Row& row : results.rows) {
    Json item = {{"id", row.id}, {"scenario", row.scenario}, {"status", to_string(row.status)}};
    if (row.status == Status::error) {
      item["message"] = message(row.faults);
    } else {
      item.update(Json{{"price", row.price}, {"std_error", row.std_error}, {"paths", row.paths}});
      if (row.replicates != 0) item["replicates"] = row.replicates;
    }
    item["greeks"] = Json::array();
    item["warnings"] = row.warnings;
    rows.push_back(std::move(item));
  }
  const Run& run = results.run;
  Json whole = {{"version", format_version}, {"numerics", numerics_version}, {"digest", results.digest}};
  whole["results"] = std::move(rows);
  whole["run"] = {{"device", run.device}, {"threads", run.threads}, {"simd", run.simd}, {"seconds", run.seconds}};
  return json_text(whole);
}

std::string to_csv(const Results& results) {
  std::string text = "id,scenario,status,price,std_error,paths,warnings,message\n";
  for (const Row& row : results.rows) {
    const std::string numbers = fmt::format("{},{},{}", row.price, row.std_error, row.paths);
    text += fmt::format("{},{},{},{},{},{}\n", csv_text(row.id), csv_text(row.scenario), to_string(row.status),
                        row.status == Status::error ? ",," : numbers,
                        csv_text(fmt::format("{}", fmt::join(row.warnings, "; "))), csv_text(message(row.faults)));
  }
  return text;
}

}  // namespace lockstep
