// Cuts a column's name at its dots.
#include "engine/read/tables.hpp"

#include "engine/document/spelling.hpp"
#include "engine/read/files.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_fixings = 200'000;

// Like SAP.DE or 0.5.
bool is_one_key(std::string_view text, const Market& market) {
  const std::string name(trimmed(text));
  return market.assets.contains(name) || market.currencies.contains(name) || parse_number(name).fault.empty();
}

CsvColumn column_named(std::string_view name, const Market& market) {
  std::size_t end = std::min(name.find('.'), name.size());
  const std::string first = as_keyword(name.substr(0, end));
  if (first.starts_with("x_")) return {};
  CsvColumn column = {{first},
                      first == "id" || first == "name" || first == "date" || (first == "tags" && end < name.size())};
  while (end < name.size()) {
    name.remove_prefix(end + 1);
    end = name.size();
    if (first != "tags" && name.size() <= limits::name_bytes) {
      while (end > name.find('.') && !is_one_key(name.substr(0, end), market)) end = name.rfind('.', end - 1);
    }
    column.keys.emplace_back(trimmed(name.substr(0, end)));
  }
  return column;
}

// A table whose columns are any keys of its rows.
bool include_keyed(Document& document, const Value& value, CsvLayout layout, const Market& market) {
  layout.column_of = [&](std::string_view name) { return column_named(name, market); };
  return include_file_or_table(document, value, layout);
}

// Its rows become a map from date to number. A day without a number has no fixing.
void include_dated(Document& document, const std::optional<Value>& value, std::string_view column) {
  if (!value || !include_file_or_table(document, *value, {{"date"}, {column}, most_fixings})) return;
  std::vector<Document::NodeId> entries;
  for (std::size_t i = 0; i < value->size(); ++i) {
    const Value row = (*value)[i];
    const std::optional<Value> date = value_of(row, "date");
    const std::optional<Value> number = value_of(row, column);
    if (!date) row.fail(fmt::format("this row has a {} but no date", column));
    if (date && number) entries.insert(entries.end(), {date->node(), number->node()});
  }
  document.replace(value->node(), document.map_at(value->node(), entries));
}

}  // namespace

void include_instruments(Document& document, const Value& instruments, const Market& market) {
  include_keyed(document, instruments,
                {{"type"}, {"id", "strike", "expiry", "an instrument's other keys"}, limits::trades}, market);
}

bool include_scenarios(Document& document, const Value& scenarios, const Market& market) {
  return include_keyed(document, scenarios,
                       {{"name", "date"}, {"spot", "vol", "rate", "a scenario's other keys"}, limits::scenarios},
                       market);
}

void include_fixings(Document& document, const Value& market) {
  const auto each_in = [&](std::string_view group, const auto& visit) {
    const std::optional<Value> map = value_of(market, group);
    if (!map || map->kind() != Value::Kind::map) return;
    for (const Entry& entry : map->entries(Value::Keys::names)) visit(entry.value);
  };
  const auto include_rates = [&](const Value& currency) {
    include_dated(document, value_of(currency, "rate_fixings"), "rate");
  };
  each_in("assets", [&](const Value& asset) { include_dated(document, value_of(asset, "fixings"), "price"); });
  each_in("currencies", include_rates);
  include_rates(market);
}

}  // namespace lockstep
