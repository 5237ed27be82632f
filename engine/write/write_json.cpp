// Results as JSON. Only one row is a tree at any time.
#include <boost/algorithm/string/replace.hpp>

#include "engine/analyses/figures.hpp"
#include "engine/base/place.hpp"
#include "engine/write/json.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

class JsonFigures final : public FigureVisitor {
 public:
  explicit JsonFigures(Json& row) : row_(row) {}

  void count(const char* name, std::uint64_t count) override { row_[name] = count; }
  void label(const char* name, const std::string& text) override { row_[name] = text; }
  void amount(const char* name, double amount) override { row_[name] = amount; }
  void estimate(const char* name, const Figure& figure) override {
    row_[name] = figure.value;
    row_[std::string(name) + "_std_error"] = figure.std_error;
  }
  void term(const char* name, const Figure& figure) override {
    row_[name] = {{"value", figure.value}, {"std_error", figure.std_error}};
  }
  void greeks(std::span<const Sensitivity> greeks) override {
    Json& list = row_["greeks"] = Json::array();
    for (const auto& [greek, input, value, std_error] : greeks)
      list.push_back({{"name", to_string(greek)}, {"input", input}, {"value", value}, {"std_error", std_error}});
  }
  void chances(const char* name, std::span<const Chance> chances) override {
    for (const Chance& chance : chances) row_[name].push_back(dated(chance, {{"probability", chance.probability}}));
  }

 private:
  Json& row_;
};

Json json_of(const Row& row) {
  Json item = {{"id", row.id}, {"scenario", row.scenario}, {"status", to_string(row.status)}};
  if (row.status == Status::error) {
    item["message"] = message(row.faults);
  } else {
    item.update(Json{{"price", row.price}, {"std_error", row.std_error}, {"paths", row.paths}});
  }
  each_figure(row, JsonFigures(item));
  item["warnings"] = row.warnings;
  return item;
}

}  // namespace

Json run_json(const Run& run) {
  Json item = {{"device", run.device}, {"threads", run.threads}, {"simd", run.simd}, {"seconds", run.seconds}};
  if (run.ranks > 1) item.update(Json{{"ranks", run.ranks}, {"gpu_ranks", run.gpu_ranks}});
  if (!run.gpu_failure.empty()) item["gpu_failure"] = run.gpu_failure;
  if (!run.notice.empty()) item["notice"] = run.notice;
  return item;
}

void write_json(const Results& results, const TextSink& sink) {
  Json whole = {{"version", format_version},
                {"numerics", numerics_version},
                {"digest", results.digest},
                {"results", Json::array()}};
  if (!results.reporting_currency.empty()) whole["reporting_currency"] = results.reporting_currency;
  whole["run"] = run_json(results.run);
  const std::string frame = json_text(whole);
  const std::size_t rows_at = frame.find("[]") + 1;
  sink(frame.substr(0, rows_at));
  std::string before = "\n";
  for (const Row& row : results.rows) {
    sink(boost::replace_all_copy(before + json_text(json_of(row)), "\n", "\n    "));
    before = ",\n";
  }
  sink((results.rows.empty() ? "" : "\n  ") + frame.substr(rows_at) + '\n');
}

}  // namespace lockstep
