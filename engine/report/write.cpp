// Results as JSON and as CSV.
#include "lockstep/write.hpp"

#include <fmt/format.h>

#include <array>
#include <unordered_map>

#include "engine/job/place.hpp"
#include "engine/report/json.hpp"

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

// Calls visit(name of its column, figure) for those beyond the price.
template <class Visit>
void each_figure(const Row& row, const Visit& visit) {
  if (row.change) visit("change", *row.change);
  if (row.upper_bound) visit("upper_bound", *row.upper_bound);
  for (const auto& [greek, input, value, std_error] : row.greeks) {
    visit(input.empty() ? std::string(to_string(greek)) : fmt::format("{}[{}]", to_string(greek), input),
          {value, std_error});
  }
}

}  // namespace

std::string_view to_string(Status status) {
  return std::array{"ok", "expired", "error"}.at(static_cast<std::size_t>(status));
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
      if (row.change) item.update(Json{{"change", row.change->value}, {"change_std_error", row.change->std_error}});
      if (const auto& bound = row.upper_bound)
        item.update(Json{{"upper_bound", bound->value}, {"upper_bound_std_error", bound->std_error}});
      for (const Chance& chance : row.exercise)
        item["exercise"].push_back(dated(chance, {{"probability", chance.probability}}));
    }
    item["greeks"] = Json::array();
    for (const auto& [greek, input, value, std_error] : row.greeks) {
      item["greeks"].push_back(
          {{"name", to_string(greek)}, {"input", input}, {"value", value}, {"std_error", std_error}});
    }
    item["warnings"] = row.warnings;
    rows.push_back(std::move(item));
  }
  const Run& run = results.run;
  Json whole = {{"version", format_version}, {"numerics", numerics_version}, {"digest", results.digest}};
  whole["results"] = std::move(rows);
  whole["run"] = {{"device", run.device}, {"threads", run.threads}, {"simd", run.simd}, {"seconds", run.seconds}};
  if (run.ranks > 1) whole["run"].update(Json{{"ranks", run.ranks}, {"gpu_ranks", run.gpu_ranks}});
  if (!run.gpu_failure.empty()) whole["run"]["gpu_failure"] = run.gpu_failure;
  if (!run.notice.empty()) whole["run"]["notice"] = run.notice;
  return json_text(whole);
}

std::string to_csv(const Results& results) {
  std::vector<std::string> names;
  std::unordered_map<std::string, std::size_t> positions;
  for (const Row& row : results.rows) {
    each_figure(row, [&](const std::string& name, Figure) {
      if (positions.try_emplace(name, names.size()).second) names.push_back(name);
    });
  }
  std::string text = "id,scenario,status,price,std_error,paths";
  for (const std::string& name : names) text += fmt::format(",{},{}", csv_text(name), csv_text(name + "_std_error"));
  text += ",warnings,message\n";
  for (const Row& row : results.rows) {
    std::vector<std::string> figures(names.size(), ",,");
    each_figure(row, [&](const std::string& name, Figure figure) {
      figures[positions[name]] = fmt::format(",{},{}", figure.value, figure.std_error);
    });
    const std::string numbers = fmt::format("{},{},{}", row.price, row.std_error, row.paths);
    text += fmt::format("{},{},{},{}{},{},{}\n", csv_text(row.id), csv_text(row.scenario), to_string(row.status),
                        row.status == Status::error ? ",," : numbers, fmt::join(figures, ""),
                        csv_text(fmt::format("{}", fmt::join(row.warnings, "; "))), csv_text(message(row.faults)));
  }
  return text;
}

}  // namespace lockstep
