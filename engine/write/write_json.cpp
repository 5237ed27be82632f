// Results as JSON. Only one row or netting set is a tree at any time.
#include <boost/algorithm/string/replace.hpp>

#include "engine/analyses/figures.hpp"
#include "engine/base/place.hpp"
#include "engine/write/json.hpp"
#include "engine/write/words.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

class JsonFigures final : public FigureVisitor {
 public:
  explicit JsonFigures(Json& row) : row_(row) {}

  void count(const char* name, std::uint64_t count) override { row_[name] = count; }
  void label(const char* name, const std::string& text) override { row_[name] = text; }
  void amount(const char* name, double amount) override { at(name) = amount; }
  void estimate(const char* name, const Figure& figure) override {
    at(name) = figure.value;
    at(std::string(name) + "_std_error") = figure.std_error;
  }
  void term(const char* name, const Figure& figure) override {
    row_[name] = {{"value", figure.value}, {"std_error", figure.std_error}};
  }
  void greeks(std::span<const Sensitivity> greeks) override {
    Json& list = row_["greeks"] = Json::array();
    for (const Sensitivity& greek : greeks) {
      list.push_back({{"name", to_string(greek.greek)},
                      {"input", greek.input},
                      {"value", greek.value},
                      {"std_error", greek.std_error}});
      if (!greek.unit.empty()) list.back()["unit"] = greek.unit;
    }
  }
  void tags(const Tags& tags) override { row_["tags"] = tags; }
  void chances(const char* name, std::span<const Chance> chances) override {
    for (const Chance& chance : chances) row_[name].push_back(dated(chance, {{"probability", chance.probability}}));
  }

 private:
  // Dots nest.
  Json& at(std::string_view name) {
    Json* outer = &row_;
    for (std::size_t dot = 0; (dot = name.find('.')) != std::string_view::npos; name.remove_prefix(dot + 1))
      outer = &(*outer)[std::string(name.substr(0, dot))];
    return (*outer)[std::string(name)];
  }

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

Json json_of(const std::vector<VarLevel>& levels) {
  Json list = Json::array();
  for (const auto& [confidence, var, es, scenario] : levels) {
    Json& level = list.emplace_back(Json{{"confidence", confidence}});
    JsonFigures(level).estimate("var", var);
    JsonFigures(level).estimate("es", es);
    level["scenario"] = scenario;
  }
  return list;
}

// After the keys that name it.
Json json_of(const Total& total, Json item = Json::object()) {
  item.update(Json{{"status", status_of(total)}, {"value", total.value.value}, {"std_error", total.value.std_error}});
  each_figure(total, JsonFigures(item));
  if (!total.var.empty()) item["var"] = json_of(total.var);
  return item;
}

Json json_of(const ValueAtRisk& var) {
  if (!var.faults.empty()) return {{"status", "error"}, {"message", var_message(var)}, {"warnings", var.warnings}};
  std::vector<double> changes;
  std::vector<double> errors;
  for (const auto [change, error] : var.changes) {
    changes.push_back(change);
    errors.push_back(error);
  }
  return {{"status", "ok"},     {"levels", json_of(var.levels)}, {"scenarios", var.scenarios},
          {"changes", changes}, {"changes_std_error", errors},   {"warnings", var.warnings}};
}

Json json_of(const ExposurePoint& point) {
  Json item = Json::object();
  each_mean(point, [&](const char* name, const Figure& figure) { JsonFigures(item).estimate(name, figure); });
  for (const auto [pfe, error] : point.pfe) {
    item["pfe"].push_back(pfe);
    item["pfe_std_error"].push_back(error);
  }
  return dated(point, item);
}

Json json_of(const NettedTrade& trade) {
  Json item = {{"id", trade.id}};
  JsonFigures(item).estimate("cva", trade.cva);
  if (trade.fit) item["fit"] = {{"error", trade.fit->error}, {"share", trade.fit->share}, {"time", trade.fit->time}};
  return item;
}

Json json_of(const Exposure& set) {
  Json item = {{"id", set.id}, {"status", to_string(set.status)}};
  if (set.status == Status::error) {
    item["message"] = message(set.faults);
  } else {
    item.update(Json{{"value", set.value.value}, {"std_error", set.value.std_error}, {"paths", set.paths}});
    each_set_figure(set, [&](const char* name, const Figure& figure) { JsonFigures(item).estimate(name, figure); });
    item["quantiles"] = set.quantiles;
  }
  JsonFigures(item).greeks(set.greeks);
  for (const char* list : {"profile", "trades"}) item[list] = Json::array();
  for (const ExposurePoint& point : set.profile) item["profile"].push_back(json_of(point));
  for (const NettedTrade& trade : set.trades) item["trades"].push_back(json_of(trade));
  item["warnings"] = set.warnings;
  return item;
}

// Writes a document a part at a time, laid out as a whole one would be.
class JsonStream {
 public:
  explicit JsonStream(const TextSink& sink) : sink_(sink) {}

  void key(std::string_view name) {
    item();
    sink_(json_text(name) + ": ");
  }
  void item() { sink_((std::exchange(is_empty_, false) ? "" : ",") + line_); }
  void value(const Json& json) { sink_(boost::replace_all_copy(json_text(json), "\n", line_)); }
  void entries(const Json& object) {
    for (const auto& [name, json] : object.items()) {
      key(name);
      value(json);
    }
  }
  void open(std::string_view bracket) {
    sink_(bracket);
    line_ += "  ";
    is_empty_ = true;
  }
  void close(const std::string& bracket) {
    line_.resize(line_.size() - 2);
    sink_(std::exchange(is_empty_, false) ? bracket : line_ + bracket);
  }

 private:
  const TextSink& sink_;
  std::string line_ = "\n";  // with the indentation
  bool is_empty_ = true;     // the innermost list or object
};

template <class Item>
void write_list(std::string_view name, const std::vector<Item>& items, JsonStream& out) {
  out.key(name);
  out.open("[");
  for (const Item& item : items) {
    out.item();
    out.value(json_of(item));
  }
  out.close("]");
}

// It leaves the group's object open.
void write_group(std::span<const Total> group, JsonStream& out) {
  out.open("{");
  out.entries(json_of(group.front()));
  out.key("changes");
  out.open("[");
  for (const Total& total : group.subspan(1)) {
    out.item();
    out.value(json_of(total, {{"scenario", total.scenario}}));
  }
  out.close("]");
}

void write_totals(std::span<const Total> totals, JsonStream& out) {
  const std::string* open_tag = nullptr;
  out.key("totals");
  each_group(totals, [&](std::span<const Total> group) {
    const Total& base = group.front();
    if (&base == totals.data()) {
      write_group(group, out);
      out.key("tags");
      return out.open("{");
    }
    if (open_tag == nullptr || *open_tag != base.tag) {
      if (std::exchange(open_tag, &base.tag) != nullptr) out.close("}");
      out.key(base.tag);
      out.open("{");
    }
    out.key(base.tag_value);
    write_group(group, out);
    out.close("}");
  });
  for (int level = open_tag != nullptr ? 3 : 2; level > 0; --level) out.close("}");
}

}  // namespace

Json run_json(const Run& run) {
  Json item = {{"device", run.device}, {"threads", run.threads}, {"simd", run.simd}, {"seconds", run.seconds}};
  if (run.ranks > 1) item.update(Json{{"ranks", run.ranks}, {"gpu_ranks", run.gpu_ranks}});
  if (!run.gpu_failure.empty()) item["gpu_failure"] = run.gpu_failure;
  if (!run.notice.empty()) item["notice"] = run.notice;
  return item;
}

std::string to_json(const Row& row) { return json_text(json_of(row)); }
std::string to_json(const ValueAtRisk& var) { return json_text(json_of(var)); }
std::string to_json(const Exposure& set) { return json_text(json_of(set)); }
std::string to_json(const Run& run) { return json_text(run_json(run)); }
std::string to_json(const Total& total) {
  return json_text(json_of(total, {{"tag", total.tag}, {"tag_value", total.tag_value}, {"scenario", total.scenario}}));
}

void write_json(const Results& results, const TextSink& sink) {
  JsonStream out(sink);
  out.open("{");
  out.entries({{"version", format_version}, {"numerics", numerics_version}, {"digest", results.digest}});
  write_list("results", results.rows, out);
  if (!results.totals.empty()) write_totals(results.totals, out);
  if (results.var) out.entries({{"var", json_of(*results.var)}});
  if (!results.netting_sets.empty()) write_list("netting_sets", results.netting_sets, out);
  if (!results.reporting_currency.empty()) out.entries({{"reporting_currency", results.reporting_currency}});
  if (results.units == Units::desk) out.entries({{"units", "desk"}});
  out.entries({{"run", run_json(results.run)}});
  out.close("}");
  sink("\n");
}

}  // namespace lockstep
