// Reads the market, its assets and their models.
#include "engine/read/market.hpp"

#include "engine/document/spelling.hpp"
#include "engine/market/day_count.hpp"
#include "engine/read/files.hpp"
#include "engine/read/quotes.hpp"
#include "engine/read/tables.hpp"
#include "models/model_keys.hpp"

namespace lockstep {
namespace {

// On a spot of 100, the writer of 3% does not mean three cents.
void refuse_shares(const Value& dividends) {
  for (const Entry& entry : dividends.entries(Value::Keys::names)) {
    if (entry.value.kind() == Value::Kind::text && is_spelt_as_share(entry.value.text()))
      entry.value.fail("a dividend is an amount of cash; a share of the price goes in dividend_yield");
  }
}

bool is_bare_matrix(const Value& value) {
  bool is_one = value.kind() == Value::Kind::list && value.size() > 1;
  for (std::size_t i = 0; is_one && i < value.size(); ++i) {
    const Value row = value[i];
    is_one = row.kind() == Value::Kind::list && row.size() == value.size() && row[i].kind() == Value::Kind::text &&
             parse_number(row[i].text()).value == 1;
  }
  return is_one;
}

struct VolOrHole {
  double vol = unset;
};

void read(const Value& value, VolOrHole& cell) {
  if (value.kind() != Value::Kind::empty) lockstep::read(value, cell.vol);
}

template <class Keys>
void read_parameters(Fields& fields, Keys& keys, bool has_fit) {
  each_parameter_of<Keys>([&](const auto& parameter) {
    if (parameter.traits.is_optional || (has_fit && parameter.traits.can_be_fitted)) {
      fields.optional(parameter.key, keys.*parameter.member);
    } else {
      fields.required(parameter.key, keys.*parameter.member);
    }
  });
}

}  // namespace

void read_keys(Fields& fields, Surface& surface) {
  fields.required("expiries", surface.expiries);
  fields.required("strikes", surface.strikes);
  std::vector<std::vector<VolOrHole>> rows;
  fields.required("vols", rows);
  for (const std::vector<VolOrHole>& row : rows) {
    std::ranges::transform(row, surface.vols.emplace_back(row.size()).begin(), &VolOrHole::vol);
  }
}

template <HasParameters Keys>
void read_keys(Fields& fields, Keys& keys) {
  read_parameters(fields, keys, fields.find("fit") != nullptr);
}

template <HasJumps Keys>
void read_keys(Fields& fields, Keys& model) {
  read_keys(fields, model.diffusion);
  const bool has_fit = fields.find("fit") != nullptr;
  if (const Value* jumps = has_fit ? fields.find("jumps") : fields.find_required("jumps")) {
    Fields own(*jumps);
    read_parameters(own, model.jumps, has_fit);
    own.finish();
  }
}

void read(const Value& value, Fit& fit) {
  if (value.is_keyword("all")) return;
  if (value.expect(Value::Kind::list, "all, or a list of parameters like [v0, rho]")) read(value, fit.parameters);
}

void read_keys(Fields& fields, Quanto& quanto) {
  fields.required("rate", quanto.rate);
  fields.required("fx_vol", quanto.fx_vol);
  fields.required("correlation", quanto.correlation);
}

void read(const Value& value, CurrencyPair& pair) {
  if (value.kind() != Value::Kind::list || value.size() != 2)
    return value.fail("expected two currencies, like [EUR, USD] for so many USD for one EUR");
  read(value[0], pair.base);
  read(value[1], pair.quote);
}

void read_keys(Fields& fields, Asset& asset) {
  fields.required("spot", asset.spot);
  fields.optional("dividend_yield", asset.dividend_yield);
  fields.optional("quotes", asset.quotes);
  if (const Value* model = fields.find_required("model")) {
    Fields keys(*model);
    keys.typed(asset.model);
    keys.optional("fit", asset.fit);
    keys.finish();
  }
  fields.optional("fixings", asset.fixings);
  if (const Value* dividends = fields.find("dividends")) {
    read(*dividends, asset.dividends);
    if (asset.spot > 5) refuse_shares(*dividends);
  }
  fields.optional("quanto", asset.quanto);
  fields.optional("currency", asset.currency);
  fields.optional("pair", asset.pair);
}

void read(const Value& value, CorrelationPair& pair) {
  if (value.kind() != Value::Kind::list || value.size() != 3) {
    return value.fail("expected two assets and their correlation, like [A, B, 0.5]");
  }
  read(value[0], pair.first);
  read(value[1], pair.second);
  read(value[2], pair.value);
}

void read_keys(Fields& fields, CorrelationMatrix& correlation) {
  fields.required("assets", correlation.assets);
  fields.required("matrix", correlation.matrix);
}

void read(const Value& value, Correlation& correlation) {
  if (is_bare_matrix(value))
    return value.fail("a matrix needs its assets' names: {assets: [A, B], matrix: [[1, 0.5], [0.5, 1]]}");
  if (value.kind() == Value::Kind::list) return read(value, correlation.emplace<std::vector<CorrelationPair>>());
  if (value.kind() == Value::Kind::map) return read(value, correlation.emplace<CorrelationMatrix>());
  read(value, correlation.emplace<double>());
}

void read(const Value& value, Tenor& tenor) {
  Time time = Tenor();
  read(value, time);
  if (const auto* given = std::get_if<Tenor>(&time.value)) return void(tenor = *given);
  value.fail("expected a tenor, like 5Y or 6M");
}

void read_keys(Fields& fields, SwaptionQuote& quote) {
  fields.required("expiry", quote.expiry);
  fields.required("tenor", quote.tenor);
  fields.required("vol", quote.vol);
  fields.optional("strike", quote.strike);
  fields.optional("every", quote.every);
  fields.optional("day_count", quote.day_count);
}

void read_keys(Fields& fields, HullWhite& model) {
  if (const Value* type = fields.find_required("type")) read_keyword(*type, {HullWhite::type});
  fields.required("reversion", model.reversion);
  fields.optional("vol", model.vol);
  fields.optional("swaptions", model.swaptions);
}

// A Market has these too, for its own currency.
template <class Keys>
void read_currency(Fields& fields, Keys& currency) {
  fields.required("rate", currency.rate);
  fields.optional("holidays", currency.holidays);
  fields.optional("rate_model", currency.rate_model);
  fields.optional("rate_fixings", currency.rate_fixings);
}

void read_keys(Fields& fields, Currency& currency) { read_currency(fields, currency); }

void read_keys(Fields& fields, Market& market) {
  read_currency(fields, market);
  fields.optional("assets", market.assets);
  fields.optional("currency", market.currency);
  fields.optional("currencies", market.currencies);
  fields.optional("correlation", market.correlation);
  fields.optional("repair_correlation", market.repair_correlation);
}

void read_market(Document& document, const Value& value, Market& market) {
  include_file(document, value);
  auto ignored_columns = include_quote_files(document, value);
  include_fixings(document, value);
  read(value, market);
  for (auto& [name, columns] : ignored_columns) {
    if (std::optional<Quotes>& quotes = market.assets[name].quotes) quotes->ignored_columns = std::move(columns);
  }
}

}  // namespace lockstep
