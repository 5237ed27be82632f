// The keys of scenarios, VaR, P&L and Greeks.
#include "engine/read/risk.hpp"

#include "engine/document/spelling.hpp"
#include "engine/market/market_data.hpp"
#include "engine/read/market.hpp"
#include "engine/read/tables.hpp"

namespace lockstep {

template <>
constexpr auto keywords<Greek> =
    std::array{"delta", "gamma", "cross_gamma", "vega", "rho", "theta", "inputs", "vega_by_expiry", "hazard"};
template <>
constexpr auto keywords<Axis::Moves> = std::array{"spot", "vol", "rate"};
template <>
constexpr auto keywords<Sticky> = std::array{"strike", "moneyness"};

std::string_view to_string(Greek greek) { return keywords<Greek>.at(static_cast<std::size_t>(greek)); }

namespace {

// One number, a map by currency, or a map by pillar of the market's own curve.
void read_rate_moves(const Value& value, Scenario& scenario) {
  if (value.kind() != Value::Kind::map) return read(value, scenario.rate);
  const std::vector<Entry> entries = value.entries(Value::Keys::names);
  const bool is_by_pillar =
      std::ranges::all_of(entries, [](const Entry& entry) { return parse_time(entry.name).fault.empty(); });
  is_by_pillar ? read(value, scenario.rates[""]) : read(value, scenario.rates);
}

// One number, a map by asset of numbers or of maps by expiry, or one map by expiry for all.
void read_vol_moves(const Value& value, const Market& market, Scenario& scenario) {
  if (value.kind() != Value::Kind::map) return read(value, scenario.vol);
  const std::vector<Entry> entries = value.entries(Value::Keys::names);
  const auto is_expiry = [&](const Entry& entry) {
    return !market.assets.contains(entry.name) && parse_time(entry.name).fault.empty();
  };
  if (!entries.empty() && std::ranges::all_of(entries, is_expiry)) return read(value, scenario.vols_by_expiry[""]);
  std::map<std::string, double> parallel;
  for (const auto& [name, key, move] : entries)
    move.kind() == Value::Kind::map ? read(move, scenario.vols_by_expiry[name]) : read(move, parallel[name]);
  if (!parallel.empty() || entries.empty()) scenario.vol = std::move(parallel);
}

void read_correlation_move(const Value& value, CorrelationMove& move) {
  if (value.kind() == Value::Kind::list) return read(value, move.emplace<std::vector<CorrelationPair>>());
  if (value.expect(Value::Kind::text, "one number, or a list like [[A, B, 0.1]]")) read(value, move.emplace<double>());
}

void read_grid(const Value& grid, Scenario& scenario) {
  for (const Entry& entry : grid.entries(Value::Keys::keywords)) {
    Axis& axis = scenario.grid.emplace_back();
    read(entry.key, axis.moves);
    read(entry.value, axis.points);
  }
  if (scenario.grid.empty()) grid.fail("needs at least one of spot, vol and rate");
}

// A table of history names each by its date.
void read_scenario(const Value& value, const Market& market, Scenario& scenario) {
  Fields fields(value);
  fields.ignore_prefix("x_");
  fields.optional("date", scenario.name);
  scenario.name.empty() ? fields.required("name", scenario.name) : fields.optional("name", scenario.name);
  fields.optional("spot", scenario.spot);
  if (const Value* vol = fields.find("vol")) read_vol_moves(*vol, market, scenario);
  if (const Value* rate = fields.find("rate")) read_rate_moves(*rate, scenario);
  fields.optional("advance", scenario.advance);
  fields.optional("vol_scale", scenario.vol_scale);
  if (const Value* move = fields.find("correlation")) read_correlation_move(*move, scenario.correlation.emplace());
  fields.optional("dividends", scenario.dividends);
  fields.optional("sticky", scenario.sticky);
  if (const Value* grid = fields.find("grid")) read_grid(*grid, scenario);
  fields.finish();
}

// A footer, or a holiday without data, would pass for a day on which nothing moved.
void require_a_move(const Value& row) {
  const auto is_label = [](const Entry& entry) { return entry.name == "name" || entry.name == "date"; };
  if (std::ranges::all_of(row.entries(Value::Keys::keywords), is_label))
    row.fail("this row has no moves, and would count in var; delete it, or write 0 for a move");
}

void read_scenarios(Document& document, const Value& list, JobSpec& spec) {
  const bool is_table = include_scenarios(document, list, spec.market);
  if (!list.expect(Value::Kind::list, "a list of scenarios, or the name of a file")) return;
  spec.scenarios.resize(list.size());
  for (std::size_t i = 0; i < list.size() && !list.place().faults().full(); ++i) {
    read_scenario(list[i], spec.market, spec.scenarios[i]);
    if (is_table && spec.var) require_a_move(list[i]);
  }
}

void read_var(const Value& value, VarRequest& var) {
  Fields fields(value);
  if (const Value* confidence = fields.find("confidence"))
    confidence->kind() == Value::Kind::list ? read(*confidence, var.confidence)
                                            : read(*confidence, var.confidence.front());
  fields.optional("rows", var.rows);
  fields.finish();
}

void read_pnl(Document& document, const Value& value, PnlRequest& pnl) {
  Fields fields(value);
  if (const Value* market = fields.find_required("market")) read_market(document, *market, pnl.market);
  fields.optional("advance", pnl.advance);
  fields.finish();
}

}  // namespace

void read_risk(Document& document, Fields& fields, JobSpec& spec) {
  if (const Value* var = fields.find("var")) read_var(*var, spec.var.emplace());
  if (const Value* scenarios = fields.find("scenarios")) read_scenarios(document, *scenarios, spec);
  fields.optional("scenario_greeks", spec.scenario_greeks);
  if (const Value* pnl = fields.find("pnl")) read_pnl(document, *pnl, spec.pnl.emplace());
  const Value* greeks = fields.find("greeks");
  if (greeks == nullptr) return;
  using enum Greek;
  const std::array known = {delta, gamma, cross_gamma, vega, rho, theta, inputs, vega_by_expiry};
  spec.greeks = read_greeks(*greeks, known, known.size() - (has_quotes(spec.market) ? 0 : 1));
}

std::vector<Greek> read_greeks(const Value& value, std::span<const Greek> known, std::size_t all) {
  std::vector<std::string_view> words;
  for (const Greek greek : known) words.push_back(to_string(greek));
  words.emplace_back("all");
  std::vector<Greek> greeks;
  const auto add = [&](const Value& word) {
    const std::optional<std::size_t> which = read_keyword(word, words);
    if (which)
      std::ranges::copy(*which < known.size() ? known.subspan(*which, 1) : known.first(all),
                        std::back_inserter(greeks));
  };
  if (value.kind() != Value::Kind::list) add(value);
  for (std::size_t i = 0; value.kind() == Value::Kind::list && i < value.size() && !value.place().faults().full(); ++i)
    add(value[i]);
  return greeks;
}

}  // namespace lockstep
