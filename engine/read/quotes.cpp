// The keys of a row are the columns of a file.
#include "engine/read/quotes.hpp"

#include "engine/document/spelling.hpp"
#include "engine/read/files.hpp"

namespace lockstep {

template <>
constexpr auto keywords<Quotes::Forwards> = std::array{"curves", "parity"};
template <>
constexpr auto keywords<Quotes::Delta> = std::array{"spot", "forward", "spot_premium", "forward_premium"};
template <>
constexpr auto keywords<Quotes::Strangle> = std::array{"market", "smile"};

namespace {

constexpr std::array<std::pair<std::string_view, std::optional<double> Quote::*>, 12> quote_numbers = {
    {{"strike", &Quote::strike},
     {"moneyness", &Quote::moneyness},
     {"vol", &Quote::vol},
     {"price", &Quote::price},
     {"bid", &Quote::bid},
     {"ask", &Quote::ask},
     {"weight", &Quote::weight},
     {"atm", &Quote::atm},
     {"rr25", &Quote::rr25},
     {"bf25", &Quote::bf25},
     {"rr10", &Quote::rr10},
     {"bf10", &Quote::bf10}}};

CsvLayout quote_columns() {
  CsvLayout layout = {{"expiry"}, {"option"}, limits::quotes};
  for (const auto& [key, member] : quote_numbers) layout.others.push_back(key);
  return layout;
}

}  // namespace

// A table's missing cell is no fault: its row is dropped if it then says too little.
void read_keys(Fields& fields, Quote& quote) {
  fields.required("expiry", quote.expiry);
  fields.optional("option", quote.option);
  for (const auto& [key, member] : quote_numbers) {
    const Value* value = fields.find(key);
    if (value == nullptr || value->kind() == Value::Kind::empty) continue;
    const bool is_amount = key == "strike" || key == "price" || key == "bid" || key == "ask";
    if (is_amount && value->kind() == Value::Kind::text && is_spelt_as_share(value->text()))
      value->fail("is an amount of cash; a share of the spot goes in moneyness, and a vol in vol");
    read(*value, quote.*member);
  }
}

std::map<std::string, std::vector<std::string>> include_quote_files(Document& document, const Value& market) {
  std::map<std::string, std::vector<std::string>> ignored;
  const std::optional<Value> assets = value_of(market, "assets");
  if (!assets) return ignored;
  for (const Entry& asset : assets->entries(Value::Keys::names)) {
    const std::optional<Value> quotes = value_of(asset.value, "quotes");
    if (!quotes) continue;
    const Value rows = value_of(*quotes, "rows").value_or(*quotes).at(quotes->place());
    if (const std::optional<std::filesystem::path> file = named_file(document, rows))
      document.replace(rows.node(), document.parse_csv(*file, quote_columns(), &ignored[asset.name]));
  }
  return ignored;
}

// A row's place is quotes[ROW] in either form.
void read(const Value& value, Quotes& quotes) {
  const auto read_rows = [&](const Value& rows) {
    if (!rows.expect(Value::Kind::list, "a list of quotes, or the name of a CSV file")) return;
    if (rows.size() > limits::quotes) return rows.fail(fmt::format("there may be at most {}", limits::quotes));
    read(rows, quotes.rows);
  };
  if (value.kind() != Value::Kind::map) return read_rows(value);
  Fields fields(value);
  fields.optional("forwards", quotes.forwards);
  fields.optional("delta", quotes.delta);
  fields.optional("strangle", quotes.strangle);
  const Value* rows = fields.find_required("rows");
  fields.finish();
  if (rows != nullptr) read_rows(rows->at(value.place()));
}

}  // namespace lockstep
