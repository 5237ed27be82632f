// Each trade's rows as data for the page, as far as there is room.
#include <fmt/ranges.h>

#include "engine/analyses/figures.hpp"
#include "engine/page/data.hpp"

namespace lockstep {
namespace {

// Of JSON. The first holds about 20,000 trades.
constexpr std::size_t table_bytes = 4 * limits::mebibyte;
constexpr std::size_t risk_bytes = 3 * limits::mebibyte;

constexpr std::size_t named_assets = 6;

std::string type_of(const Terms& terms) {
  return std::visit(
      [](const auto& held) {
        std::string name(held.type);
        std::ranges::replace(name, '_', ' ');
        if constexpr (requires { held.option; }) name += held.option == Option::call ? " call" : " put";
        return name;
      },
      terms);
}

std::string underlying_of(const Trade& given, const BookedTrade& trade, const MarketData& market) {
  if (const auto* pair = given.underlying ? std::get_if<CurrencyPair>(&*given.underlying) : nullptr)
    return pair->base + '/' + pair->quote;
  std::vector<std::string> names;
  names.reserve(trade.measure.observed);
  for (const u32 asset : trade.observed_assets()) names.push_back(market.assets[asset].name);
  if (const std::size_t count = names.size(); count > named_assets) {
    names.resize(named_assets - 1);
    names.push_back(fmt::format("and {} more", count - names.size()));
  }
  constexpr std::array kinds = {"", "basket of ", "best of ", "worst of "};
  // A script may read more assets than its underlying has.
  const bool is_whole = trade.level.parts.size() == trade.measure.observed || given.conversion;
  return fmt::format("{}{}", is_whole ? kinds.at(static_cast<std::size_t>(trade.level.kind)) : "",
                     fmt::join(names, ", "));
}

// Single numbers go in a trade's line of the table, and lists in its risk, for which there may be no room.
class PageFigures final : public FigureVisitor {
 public:
  PageFigures(Json* line, Json* risk) : line_(line), risk_(risk) {}

  // Counts are shown with the sampling.
  void count(const char* /*name*/, std::uint64_t /*count*/) override {}

  void label(const char* name, const std::string& text) override {
    if (line_ != nullptr) (*line_)[name] = text;
  }

  void amount(const char* name, double amount) override {
    if (line_ != nullptr) (*line_)[name] = amount;
  }

  void estimate(const char* name, const Figure& figure) override {
    const bool is_part_of_pnl = std::string_view(name).starts_with("pnl.") && name != std::string_view("pnl.change");
    if (Json* const place = is_part_of_pnl ? risk_ : line_) (*place)[name] = {figure.value, figure.std_error};
  }

  void greeks(std::span<const Sensitivity> greeks) override {
    if (risk_ != nullptr && !greeks.empty()) (*risk_)["greeks"] = greeks_data(greeks);
  }

  void tags(const Tags& tags) override {
    if (line_ != nullptr) (*line_)["tags"] = tags;
  }

  // Where there are too many dates to draw, each entry sums those since the one before.
  void chances(const char* name, std::span<const Chance> chances) override {
    if (risk_ == nullptr) return;
    Json list = Json::array();
    std::size_t next = 0;
    for (const std::size_t last : thinned(chances.size())) {
      double probability = 0;
      for (; next <= last; ++next) probability += chances[next].probability;
      list.push_back({chances[last].time, probability});
    }
    (*risk_)[name] = {{"count", chances.size()}, {"list", std::move(list)}};
  }

 private:
  Json* line_;
  Json* risk_;
};

// Less what is empty, since a book has thousands.
Json line_of(const PricedBook& priced, std::size_t position) {
  const BookedTrade& trade = priced.book.trades[position];
  const Row& row = priced.base(position);
  Json line = {{"id", row.id}, {"status", to_string(row.status)}};
  // What was read of a faulty trade may be only the defaults.
  if (trade.faults.empty()) {
    line["type"] = type_of(priced.book.spec->instruments[position].terms);
    line["on"] = underlying_of(priced.book.spec->instruments[position], trade, priced.book.market);
    line["quantity"] = trade.quantity;
  }
  if (row.status == Status::error) {
    line["message"] = message(row.faults);
    if (row.tags) PageFigures(&line, nullptr).tags(*row.tags);
    return line;
  }
  line.update(Json{{"price", row.price}, {"error", row.std_error}, {"margin", row.margin()}, {"paths", row.paths}});
  if (trade.payoff.status == Payoff::Status::certain) line["is_certain"] = true;
  each_figure(row, PageFigures(&line, nullptr));
  if (!row.warnings.empty()) line["warnings"] = row.warnings;
  return line;
}

Json risk_of(std::span<const Row> rows) {
  Json risk = Json::object();
  each_figure(rows.front(), PageFigures(nullptr, &risk));
  for (const Row& row : rows.subspan(1)) {
    risk["scenarios"].push_back(row.change ? Json{row.price, row.std_error, row.change->value, row.change->std_error}
                                           : Json());
  }
  return risk;
}

// Calls add(trade) in order, until what that has returned has so many bytes.
template <class Add>
void fill(std::size_t most_bytes, const std::vector<std::size_t>& order, const Add& add) {
  std::size_t used = 0;
  for (auto next = order.begin(); next != order.end() && used < most_bytes; ++next) used += compact(add(*next)).size();
}

}  // namespace

Json trades_data(const PricedBook& priced, std::span<const Study> studies) {
  std::vector<std::size_t> order = priced.by_size();
  std::stable_partition(order.begin(), order.end(), [&](std::size_t trade) {
    return std::ranges::any_of(studies, [&](const Study& study) { return study.trade == trade; });
  });
  std::map<std::size_t, Json> lines;
  fill(table_bytes, order, [&](std::size_t trade) -> const Json& { return lines[trade] = line_of(priced, trade); });
  order.resize(lines.size());
  std::erase_if(order, [&](std::size_t trade) { return priced.base(trade).status != Status::ok; });
  fill(risk_bytes, order,
       [&](std::size_t trade) -> const Json& { return lines[trade]["risk"] = risk_of(priced.rows(trade)); });
  for (const Study& study : studies) {
    lines[study.trade]["charts"] = charts_data(study, priced.book);
    lines[study.trade]["sampling"] = sampling_data(priced.book.trades[study.trade].sampling);
  }
  Json list = Json::array();
  for (auto& [position, line] : lines) list.push_back(std::move(line));
  return list;
}

}  // namespace lockstep
