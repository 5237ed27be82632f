// Each table ends in an empty line, or is empty.
#include "engine/write/totals_table.hpp"

#include <fmt/ranges.h>

#include "engine/analyses/figures.hpp"
#include "engine/write/table_cells.hpp"

namespace lockstep {
namespace {

// In a brief table.
constexpr std::size_t listed_groups = 16;
constexpr std::size_t listed_scenarios = 10;
constexpr std::size_t listed_inputs = 5;  // of each Greek

std::string group_name(const Total& total) { return total.tag.empty() ? "book" : total.tag + ' ' + total.tag_value; }

std::string what_it_lacks(const Total& total) {
  std::vector<std::string> parts;
  if (total.failed > 0) parts.push_back(fmt::format("without {} that failed", total.failed));
  if (total.lacking_greeks > 0) parts.push_back(fmt::format("{} lack a Greek", total.lacking_greeks));
  if (total.lacking_pnl > 0) parts.push_back(fmt::format("{} lack a P&L", total.lacking_pnl));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string groups_table(const std::vector<const Total*>& groups, std::size_t dropped, const Results& results) {
  const Total& book = results.totals.front();
  std::vector<TableLine> lines = {
      {"total", "trades", in_currency("value", results.reporting_currency), "error at most"}};
  if (book.pnl) lines[0].emplace_back("P&L");
  const auto with_var = std::ranges::find_if(groups, [](const Total* total) { return !total->var.empty(); });
  const std::span<const VarLevel> levels =
      with_var != groups.end() ? std::span((*with_var)->var) : std::span<const VarLevel>();
  for (const VarLevel& level : levels) lines[0].push_back("VaR " + confidence_text(level));
  for (const Total* total : groups) {
    TableLine& line = lines.emplace_back(TableLine{group_name(*total), std::to_string(total->trades),
                                                   amount_text(total->value), error_text(total->value)});
    if (total->pnl) line.push_back(amount_text(total->pnl->change));
    for (std::size_t i = 0; i < levels.size(); ++i)
      line.push_back(total->var.empty() ? "none" : amount_text(total->var[i].var));
    if (std::string lack = what_it_lacks(*total); !lack.empty()) line.push_back(std::move(lack));
  }
  return finished(lines, dropped, "values of tags");
}

std::string var_table(const ValueAtRisk& var) {
  std::vector<TableLine> lines = {{"confidence", "VaR", "std error", "expected shortfall", "std error", "scenario"}};
  for (const VarLevel& level : var.levels) {
    lines.push_back({confidence_text(level), amount_text(level.var), error_text(level.var), amount_text(level.es),
                     error_text(level.es), level.scenario});
  }
  std::string notes = var.faults.empty() ? "" : fmt::format("error: {}\n", var_message(var));
  for (const std::string& warning : var.warnings) notes += fmt::format("warning: {}\n", printable(warning));
  return finished(lines) + notes + (notes.empty() ? "" : "\n");
}

std::string scenarios_table(std::span<const Total> totals, std::size_t most, const std::string& currency) {
  std::vector<const Total*> listed = pointers_to(totals);
  const std::size_t dropped = keep_largest(listed, most, [](const Total* total) { return -total->change->value; });
  if (dropped > 0) std::ranges::stable_sort(listed, {}, [](const Total* total) { return total->change->value; });
  std::vector<TableLine> lines = {
      {dropped > 0 ? "worst scenarios" : "scenario", in_currency("total", currency), "change", "std error"}};
  for (const Total* total : listed) {
    lines.push_back(
        {total->scenario, amount_text(total->value), amount_text(*total->change), error_text(*total->change)});
    if (total->failed > 0) lines.back().push_back(what_it_lacks(*total));
  }
  return finished(lines, dropped, "scenarios");
}

// In desk units, a Greek's inputs can be added up.
std::string greeks_table(const std::vector<Sensitivity>& greeks, std::size_t most) {
  std::vector<TableLine> lines = {{"book's greek", "input", "value", "error at most"}};
  for (auto next = greeks.begin(); next != greeks.end();) {
    const Sensitivity& first = *next;
    const auto add = [&](const std::string& input, const Figure& figure) {
      lines.push_back({label_of(first), input, amount_text(figure), error_text(figure)});
    };
    std::vector<const Sensitivity*> listed;
    Figure sum;
    for (; next != greeks.end() && next->greek == first.greek; ++next) {
      listed.push_back(&*next);
      sum = {sum.value + next->value, sum.std_error + next->std_error};
    }
    if (!first.unit.empty() && listed.size() > 1) add("all", sum);
    const std::size_t dropped =
        keep_largest(listed, most, [](const Sensitivity* greek) { return std::abs(greek->value); });
    for (const Sensitivity* greek : listed) add(greek->input, {greek->value, greek->std_error});
    if (dropped > 0) lines.push_back({label_of(first), fmt::format("and {} more", dropped)});
  }
  return finished(lines);
}

}  // namespace

std::string pnl_tables(std::span<const NamedPnl> pnls) {
  std::vector<TableLine> by_steps = {
      {"P&L by steps", "change", "std error", "time", "spot", "fx", "vol", "rate", "other"}};
  std::vector<TableLine> by_greeks = {{"P&L by Greeks", "theta", "delta", "gamma", "vega", "rho", "unexplained"}};
  for (const auto& [name, pnl] : pnls) {
    const auto add = [&, &error = pnl->change.std_error](TableLine line, const auto& parts,
                                                         std::vector<TableLine>& lines) {
      const auto& [a, b, c, d, e, f] = parts;
      for (const Figure& part : {a, b, c, d, e, f}) line.push_back(to_error(part.value, error, 0));
      lines.push_back(std::move(line));
    };
    add({name, amount_text(pnl->change), error_text(pnl->change)}, pnl->steps, by_steps);
    add({name}, pnl->by_greeks, by_greeks);
  }
  return finished(by_steps) + finished(by_greeks);
}

std::string totals_tables(const Results& results, bool is_brief) {
  if (results.totals.empty()) return "";
  const auto most = [&](std::size_t count) {
    return is_brief ? count : results.totals.size() + results.totals[0].greeks.size();
  };
  const Total& book = results.totals.front();
  std::vector<const Total*> groups;
  std::span<const Total> scenarios;
  each_group(results.totals, [&](std::span<const Total> group) {
    if (groups.empty()) scenarios = group.subspan(1);
    groups.push_back(&group.front());
  });
  const std::size_t dropped = keep_largest(groups, most(listed_groups), [&](const Total* total) {
    return total == &book ? HUGE_VAL : std::abs(total->value.value);
  });

  const bool is_book = book.trades > 1;
  std::string text = is_book ? groups_table(groups, dropped, results) : "";
  if (book.pnl && is_book) {
    std::vector<NamedPnl> pnls;
    for (const Total* total : is_brief ? std::span(groups).first(1) : groups)
      pnls.emplace_back(group_name(*total), total->pnl.get());
    text += pnl_tables(pnls);
  }
  if (results.var) text += var_table(*results.var);
  if (is_book) text += greeks_table(book.greeks, most(listed_inputs));
  const bool has_scenario_rows = results.rows.size() > book.trades;
  return text + (is_book || !has_scenario_rows
                     ? scenarios_table(scenarios, most(listed_scenarios), results.reporting_currency)
                     : "");
}

}  // namespace lockstep
