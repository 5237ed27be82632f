// Results as CSV. A first pass finds the columns.
#include <fmt/ranges.h>

#include <map>
#include <unordered_map>

#include "engine/analyses/figures.hpp"
#include "engine/base/place.hpp"
#include "engine/write/csv_text.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

// Calls add(name of its column, a function that gives its text) for each cell that a row fills.
class CsvFigures final : public FigureVisitor {
 public:
  using AddCell = std::function<void(const std::string&, const std::function<std::string()>&)>;

  explicit CsvFigures(AddCell add) : add_(std::move(add)) {}

  void count(const char* name, std::uint64_t count) override {
    add_(name, [&] { return std::to_string(count); });
  }
  void label(const char* name, const std::string& text) override {
    add_(name, [&] { return csv_text(text); });
  }
  void amount(const char* name, double amount) override {
    add_(name, [&] { return fmt::to_string(amount); });
  }
  void estimate(const char* name, const Figure& figure) override { add_estimate(name, figure); }
  void greeks(std::span<const Sensitivity> greeks) override {
    for (const auto& [greek, input, value, std_error] : greeks) {
      add_estimate(input.empty() ? std::string(to_string(greek)) : fmt::format("{}[{}]", to_string(greek), input),
                   {value, std_error});
    }
  }

  // In one cell, since each trade has times of its own.
  void chances(const char* name, std::span<const Chance> chances) override {
    add_(name, [&] {
      std::string cell;
      for (const Chance& chance : chances)
        cell += fmt::format("{}{}={}", cell.empty() ? "" : " ", chance.time, chance.probability);
      return cell;
    });
  }

 private:
  void add_estimate(const std::string& name, const Figure& figure) const {
    add_(name, [&] { return fmt::to_string(figure.value); });
    add_(name + "_std_error", [&] { return fmt::to_string(figure.std_error); });
  }

  AddCell add_;
};

using Columns = std::unordered_map<std::string, std::size_t>;  // their positions, after those that every row has

std::string figure_cells(const Row& row, const Columns& columns) {
  std::map<std::size_t, std::string> filled;
  each_figure(row, CsvFigures([&](const std::string& name, const auto& text) { filled[columns.at(name)] = text(); }));
  std::string cells;
  std::size_t written = 0;
  for (const auto& [position, text] : filled) {
    cells.append(position + 1 - written, ',') += text;
    written = position + 1;
  }
  return cells.append(columns.size() - written, ',');
}

}  // namespace

void write_csv(const Results& results, const TextSink& sink) {
  Columns columns;
  sink("id,scenario,status,price,std_error,paths");
  const auto add_column = [&](const std::string& name, const auto& /*text*/) {
    if (columns.try_emplace(name, columns.size()).second) sink(',' + csv_text(name));
  };
  for (const Row& row : results.rows) each_figure(row, CsvFigures(add_column));
  sink(",warnings,message\n");
  for (const Row& row : results.rows) {
    sink(fmt::format("{},{},{},", csv_text(row.id), csv_text(row.scenario), to_string(row.status)));
    sink(row.status == Status::error ? ",," : fmt::format("{},{},{}", row.price, row.std_error, row.paths));
    sink(figure_cells(row, columns));
    sink(fmt::format(",{},{}\n", csv_text(fmt::format("{}", fmt::join(row.warnings, "; "))),
                     csv_text(message(row.faults))));
  }
}

}  // namespace lockstep
