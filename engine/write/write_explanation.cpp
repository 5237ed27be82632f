// An explained path as tables and as JSON.
#include <fmt/ranges.h>

#include "engine/write/json.hpp"
#include "engine/write/text_table.hpp"
#include "lockstep/write.hpp"

namespace lockstep {
namespace {

std::string number(double x) { return fmt::format("{:.6f}", x); }

template <class Dated>
std::vector<std::string> when(const Dated& item) {
  return {number(item.time), item.date ? to_string(*item.date) : ""};
}

std::string steps_table(const Explanation& explanation) {
  std::vector<std::vector<std::string>> cells = {{"time", "date"}};
  cells[0].insert(cells[0].end(), explanation.assets.begin(), explanation.assets.end());
  for (const std::string& currency : explanation.random_rates) cells[0].push_back("discount " + currency);
  cells[0].insert(cells[0].end(), {"level", "draws"});
  for (const Explanation::Step& step : explanation.steps) {
    std::vector<std::string>& row = cells.emplace_back(when(step));
    for (const double price : step.prices) row.push_back(number(price));
    for (const double discount : step.discounts) row.push_back(number(discount));
    row.push_back(step.level ? number(*step.level) : "");
    row.push_back(fmt::format("{:7.4f}", fmt::join(step.draws, " ")));
  }
  return text_table(cells) + '\n';
}

const char* action_of(const Explanation::Decision& decision) {
  if (decision.party == Party::issuer) return decision.exercised ? "issuer calls" : "issuer waits";
  return decision.exercised ? "exercise" : "hold";
}

std::string decisions_table(const Explanation& explanation) {
  std::vector<std::vector<std::string>> cells = {{"time", "date", "intrinsic", "continuation", "decision"}};
  for (const Explanation::Decision& decision : explanation.decisions) {
    std::vector<std::string>& row = cells.emplace_back(when(decision));
    row.insert(row.end(), {number(decision.intrinsic), decision.continuation ? number(*decision.continuation) : "",
                           action_of(decision)});
  }
  return explanation.decisions.empty() ? "" : text_table(cells) + '\n';
}

std::string cash_table(const Explanation& explanation) {
  std::vector<std::vector<std::string>> cells = {{"paid at", "date", "amount", "discount", "present value"}};
  if (!explanation.currency.empty()) cells[0][2] += ' ' + explanation.currency;
  for (const Explanation::CashFlow& flow : explanation.cash_flows) {
    std::vector<std::string>& row = cells.emplace_back(when(flow));
    row.insert(row.end(), {number(flow.amount), number(flow.discount), number(flow.amount * flow.discount)});
  }
  return explanation.cash_flows.empty() ? "no cash flows\n" : text_table(cells);
}

}  // namespace

std::string to_table(const Explanation& explanation) {
  std::string outcome = explanation.status == Status::ok ? fmt::format("value {}", explanation.value)
                                                         : std::string(to_string(explanation.status));
  if (explanation.status == Status::ok && !explanation.currency.empty()) {
    outcome += ' ' + printable(explanation.reporting_currency);
    if (explanation.currency != explanation.reporting_currency)
      outcome += fmt::format(", at {} for one {}", explanation.fx_rate, printable(explanation.currency));
  }
  if (explanation.weight) outcome += fmt::format(", with its weight of {}", *explanation.weight);
  if (explanation.control_adjustment)
    outcome += fmt::format(", and its control adds {}", *explanation.control_adjustment);
  return fmt::format("{}{}{}\n{}, path {}: {}\n", explanation.steps.empty() ? "" : steps_table(explanation),
                     decisions_table(explanation), cash_table(explanation), printable(explanation.id), explanation.path,
                     outcome);
}

std::string to_json(const Explanation& explanation) {
  Json whole = {{"version", format_version},
                {"numerics", numerics_version},
                {"id", explanation.id},
                {"path", explanation.path},
                {"status", to_string(explanation.status)}};
  if (explanation.status == Status::error) {
    whole["message"] = message(explanation.faults);
  } else {
    whole["value"] = explanation.value;
    if (explanation.weight) whole["weight"] = *explanation.weight;
    if (explanation.control_adjustment) whole["control_adjustment"] = *explanation.control_adjustment;
  }
  whole["assets"] = explanation.assets;
  if (!explanation.currency.empty()) {
    whole.update(Json{{"currency", explanation.currency},
                      {"reporting_currency", explanation.reporting_currency},
                      {"fx_rate", explanation.fx_rate}});
  }
  if (!explanation.random_rates.empty()) whole["random_rates"] = explanation.random_rates;
  whole["steps"] = Json::array();
  whole["cash_flows"] = Json::array();
  for (const Explanation::Step& step : explanation.steps) {
    Json item = dated(step, {{"draws", step.draws}, {"prices", step.prices}});
    if (step.level) item["level"] = *step.level;
    if (!step.discounts.empty()) item["discounts"] = step.discounts;
    whole["steps"].push_back(std::move(item));
  }
  for (const Explanation::CashFlow& flow : explanation.cash_flows) {
    whole["cash_flows"].push_back(dated(
        flow, {{"amount", flow.amount}, {"discount", flow.discount}, {"present_value", flow.amount * flow.discount}}));
  }
  for (const Explanation::Decision& decision : explanation.decisions) {
    Json item = dated(decision, {{"party", decision.party == Party::holder ? "holder" : "issuer"},
                                 {"intrinsic", decision.intrinsic},
                                 {"exercised", decision.exercised}});
    if (decision.continuation) item["continuation"] = *decision.continuation;
    whole["decisions"].push_back(std::move(item));
  }
  return json_text(whole) + '\n';
}

}  // namespace lockstep
