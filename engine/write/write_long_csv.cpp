// Totals, netting sets and rows as CSV with a line for each figure, so that its size goes with their number.
#include <set>

#include "engine/analyses/figures.hpp"
#include "engine/document/spelling.hpp"
#include "engine/write/csv_text.hpp"
#include "engine/write/words.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

class FigureLines final : public FigureVisitor {
 public:
  // `subject` has the cells before the figure's name.
  FigureLines(std::string subject, const TextSink& sink) : subject_(std::move(subject)), sink_(sink) {}

  void count(const char* name, std::uint64_t count) override { add(name, "", fmt::format("{},,", count)); }
  void label(const char* name, const std::string& text) override { add(name, "", ",,", text); }
  void amount(const char* name, double amount) override { add(name, "", fmt::format("{},,", amount)); }
  void estimate(const char* name, const Figure& figure) override { add(name, "", numbers(figure)); }
  void greeks(std::span<const Sensitivity> greeks) override {
    for (const Sensitivity& greek : greeks)
      add(to_string(greek.greek), greek.input, numbers({greek.value, greek.std_error}, greek.unit));
  }
  void chances(const char* name, std::span<const Chance> chances) override {
    for (const Chance& chance : chances)
      add(name, fmt::to_string(chance.time), fmt::format("{},,", chance.probability));
  }
  void tags(const Tags& /*tags*/) override {}  // they have columns

  void var(const VarLevel& level) {
    add("var", confidence_text(level), numbers(level.var), level.scenario);
    add("es", confidence_text(level), numbers(level.es));
  }

  void netting_set(const Exposure& set) {
    if (set.status == Status::error) return label("error", message(set.faults));
    estimate("value", set.value);
    each_set_figure(set, std::bind_front(&FigureLines::estimate, this));
    count("paths", set.paths);
    for (const std::string& warning : set.warnings) label("warning", warning);
    greeks(set.greeks);
    for (const ExposurePoint& point : set.profile) {
      const auto on_date = [&](std::string_view name, const Figure& figure) {
        add(name, fmt::to_string(point.time), numbers(figure), point.date ? to_string(*point.date) : "");
      };
      each_mean(point, on_date);
      each_pfe(set, point, on_date);
    }
    for (const NettedTrade& trade : set.trades) {
      add("cva_share", trade.id, numbers(trade.cva));
      if (trade.fit) add("fit_error", trade.id, fmt::format("{},,", trade.fit->error));
    }
  }

 private:
  static std::string numbers(const Figure& figure, std::string_view unit = {}) {
    return fmt::format("{},{},{}", figure.value, figure.std_error, unit);
  }

  void add(std::string_view name, std::string_view input, std::string_view cells, std::string_view text = {}) const {
    sink_(fmt::format("{},{},{},{},{}\n", subject_, name, csv_text(input), cells, csv_text(text)));
  }

  std::string subject_;
  const TextSink& sink_;
};

}  // namespace

void write_long_csv(const Results& results, const TextSink& sink) {
  std::set<std::string> tags;
  for (const Total& total : results.totals) {
    if (!total.tag.empty()) tags.insert(total.tag);
  }
  const auto lines_of = [&](std::string_view level, std::string_view id, const Tags& own, std::string_view scenario) {
    std::string subject = fmt::format("{},{},", level, csv_text(id));
    for (const std::string& tag : tags) subject += (own.contains(tag) ? csv_text(own.at(tag)) : "") + ',';
    return FigureLines(subject + csv_text(scenario), sink);
  };
  sink("level,id,");
  for (const std::string& tag : tags) sink(csv_text("tags." + tag) + ',');
  sink("scenario,figure,input,value,std_error,unit,text\n");

  if (const std::optional<ValueAtRisk>& var = results.var) {
    FigureLines lines = lines_of("book", "", {}, "base");
    if (!var->faults.empty()) lines.label("error", var_message(*var));
    for (const std::string& warning : var->warnings) lines.label("warning", warning);
  }
  for (const Total& total : results.totals) {
    FigureLines lines =
        lines_of(total.tag.empty() ? "book" : "tag", "", {{total.tag, total.tag_value}}, total.scenario);
    lines.estimate("value", total.value);
    for (const VarLevel& level : total.var) lines.var(level);
    each_figure(total, std::move(lines));
  }
  for (const Exposure& set : results.netting_sets) lines_of("netting_set", set.id, {}, "base").netting_set(set);
  const Tags none;
  for (const Row& row : results.rows) {
    FigureLines lines = lines_of("trade", row.id, row.tags ? *row.tags : none, row.scenario);
    if (row.status == Status::error) {
      lines.label("error", message(row.faults));
      continue;
    }
    lines.estimate("price", {row.price, row.std_error});
    row.status == Status::ok ? lines.count("paths", row.paths)
                             : lines.label("status", std::string(to_string(row.status)));
    for (const std::string& warning : row.warnings) lines.label("warning", warning);
    each_figure(row, std::move(lines));
  }
}

}  // namespace lockstep
