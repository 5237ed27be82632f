// Rows, totals or exposure profiles as CSV, with a column for each figure. A first pass finds the columns.
#include <fmt/ranges.h>

#include <map>
#include <unordered_map>

#include "engine/analyses/figures.hpp"
#include "engine/base/place.hpp"
#include "engine/document/spelling.hpp"
#include "engine/write/csv_text.hpp"
#include "engine/write/words.hpp"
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
    for (const Sensitivity& greek : greeks) {
      add_estimate(
          greek.input.empty() ? name_with_unit(greek) : fmt::format("{}[{}]", name_with_unit(greek), greek.input),
          {greek.value, greek.std_error});
    }
  }
  void tags(const Tags& tags) override {
    for (const auto& [tag, value] : tags) label(("tags." + tag).c_str(), value);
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

void each_cell(const Row& row, const CsvFigures::AddCell& add) { each_figure(row, CsvFigures(add)); }

void each_cell(const Total& total, const CsvFigures::AddCell& add) {
  each_figure(total, CsvFigures(add));
  for (const VarLevel& level : total.var) {
    CsvFigures(add).estimate(fmt::format("var[{}]", confidence_text(level)).c_str(), level.var);
    CsvFigures(add).estimate(fmt::format("es[{}]", confidence_text(level)).c_str(), level.es);
  }
}

struct ProfileLine {
  const Exposure& set;
  const ExposurePoint& point;
};

void each_cell(const ProfileLine& line, const CsvFigures::AddCell& add) {
  const auto estimate = [&](const std::string& name, const Figure& figure) {
    CsvFigures(add).estimate(name.c_str(), figure);
  };
  if (line.point.date) CsvFigures(add).label("date", to_string(*line.point.date));
  each_mean(line.point, estimate);
  each_pfe(line.set, line.point, estimate);
}

// Those after the ones that every line has.
class FigureColumns {
 public:
  // Writes their names.
  template <class Line>
  FigureColumns(const std::vector<Line>& lines, const TextSink& sink) {
    const auto add = [&](const std::string& name, const auto& /*text*/) {
      if (positions_.try_emplace(name, positions_.size()).second) sink(',' + csv_text(name));
    };
    for (const Line& line : lines) each_cell(line, add);
  }

  std::size_t size() const { return positions_.size(); }

  template <class Line>
  std::string cells(const Line& line) const {
    std::map<std::size_t, std::string> filled;
    each_cell(line, [&](const std::string& name, const auto& text) { filled[positions_.at(name)] = text(); });
    std::string all;
    std::size_t written = 0;
    for (const auto& [position, text] : filled) {
      all.append(position + 1 - written, ',') += text;
      written = position + 1;
    }
    return all.append(positions_.size() - written, ',');
  }

 private:
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace

void write_csv(const Results& results, const TextSink& sink) {
  sink("id,scenario,status,price,std_error,paths");
  const FigureColumns columns(results.rows, sink);
  sink(",warnings,message\n");
  for (const Row& row : results.rows) {
    sink(fmt::format("{},{},{},", csv_text(row.id), csv_text(row.scenario), to_string(row.status)));
    sink(row.status == Status::error ? ",," : fmt::format("{},{},{}", row.price, row.std_error, row.paths));
    sink(columns.cells(row));
    sink(fmt::format(",{},{}\n", csv_text(fmt::format("{}", fmt::join(row.warnings, "; "))),
                     csv_text(message(row.faults))));
  }
}

// A set that has failed has one line.
void write_profiles_csv(const Results& results, const TextSink& sink) {
  std::vector<ProfileLine> first;  // all sets have the same times
  const auto has_profile = [](const Exposure& set) { return !set.profile.empty(); };
  if (const auto set = std::ranges::find_if(results.netting_sets, has_profile); set != results.netting_sets.end()) {
    for (const ExposurePoint& point : set->profile) first.push_back({*set, point});
  }
  sink("netting_set,status,time");
  const FigureColumns columns(first, sink);
  sink("\n");
  for (const Exposure& set : results.netting_sets) {
    const std::string start = fmt::format("{},{},", csv_text(set.id), to_string(set.status));
    if (set.profile.empty()) sink(start + std::string(columns.size(), ',') + '\n');
    for (const ExposurePoint& point : set.profile)
      sink(fmt::format("{}{}{}\n", start, point.time, columns.cells(ProfileLine{set, point})));
  }
}

void write_totals_csv(const Results& results, const TextSink& sink) {
  sink("tag,tag_value,scenario,status,value,std_error");
  const FigureColumns columns(results.totals, sink);
  sink("\n");
  for (const Total& total : results.totals) {
    sink(fmt::format("{},{},{},{},{},{}{}\n", csv_text(total.tag), csv_text(total.tag_value), csv_text(total.scenario),
                     status_of(total), total.value.value, total.value.std_error, columns.cells(total)));
  }
}

}  // namespace lockstep
