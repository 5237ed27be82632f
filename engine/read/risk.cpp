// The keys of a scenario.
#include "engine/read/risk.hpp"

#include "engine/document/spelling.hpp"
#include "engine/market/market_data.hpp"

namespace lockstep {

template <>
constexpr auto keywords<Greek> =
    std::array{"delta", "gamma", "cross_gamma", "vega", "rho", "theta", "inputs", "vega_by_expiry"};
template <>
constexpr auto keywords<Axis::Moves> = std::array{"spot", "vol", "rate"};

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

}  // namespace

void read_keys(Fields& fields, Scenario& scenario) {
  fields.required("name", scenario.name);
  fields.optional("spot", scenario.spot);
  fields.optional("vol", scenario.vol);
  if (const Value* rate = fields.find("rate")) read_rate_moves(*rate, scenario);
  const Value* grid = fields.find("grid");
  if (grid == nullptr) return;
  for (const Entry& entry : grid->entries(Value::Keys::keywords)) {
    Axis& axis = scenario.grid.emplace_back();
    read(entry.key, axis.moves);
    read(entry.value, axis.points);
  }
  if (scenario.grid.empty()) grid->fail("needs at least one of spot, vol and rate");
}

void read_risk(Fields& fields, JobSpec& spec) {
  fields.optional("scenarios", spec.scenarios);
  const Value* greeks = fields.find("greeks");
  if (greeks == nullptr) return;
  std::vector<std::string_view> known(keywords<Greek>.begin(), keywords<Greek>.end());
  known.emplace_back("all");
  const auto add = [&](const Value& word) {
    const std::optional<std::size_t> which = read_keyword(word, known);
    for (std::size_t i = 0; which && i < keywords<Greek>.size(); ++i) {
      const auto greek = static_cast<Greek>(i);
      const bool is_among_all = greek != Greek::vega_by_expiry || has_quotes(spec.market);
      if (*which == i || (known[*which] == "all" && is_among_all)) spec.greeks.push_back(greek);
    }
  };
  if (greeks->kind() != Value::Kind::list) return add(*greeks);
  for (std::size_t i = 0; i < greeks->size() && !greeks->place().faults().full(); ++i) add((*greeks)[i]);
}

}  // namespace lockstep
