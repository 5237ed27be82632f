// Takes the trades a part at a time.
#include "engine/analyses/row_risk.hpp"

#include "engine/greeks/greeks.hpp"
#include "engine/greeks/risk_spots.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_bumps = 65'536;  // valuations that Greeks plan at once, which bounds their memory

void note_spots(const BookedTrade& trade, const MarketData& market, Row& row) {
  const std::vector<RiskSpot> spots = risk_spots(trade, market);
  const bool has_pairs = std::ranges::count(row.greeks, Greek::cross_gamma, &Sensitivity::greek) > 0;
  std::map<std::string, double> alone;
  std::map<std::string, double> in_pairs;
  for (std::size_t a = 0; a < spots.size(); ++a) {
    const std::string& name = (*market.names)[spots[a].asset];
    alone[name] = spots[a].spot;
    for (std::size_t b = a + 1; b < spots.size() && has_pairs; ++b)
      in_pairs[name + ',' + (*market.names)[spots[b].asset]] = spots[a].spot * spots[b].spot;
  }
  for (Sensitivity& greek : row.greeks) {
    if (greek.greek == Greek::delta) greek.spots = alone.at(greek.input);
    if (greek.greek == Greek::gamma) greek.spots = alone.at(greek.input) * alone.at(greek.input);
    if (greek.greek == Greek::cross_gamma) greek.spots = in_pairs.at(greek.input);
  }
}

// Short of memory, it halves the trades until it has found those that do not fit.
void add_part(const Valuation& priced, std::span<const std::size_t> trades, std::span<Row* const> rows,
              Runner& runner) {
  std::vector<std::size_t> warnings;
  for (const Row* row : rows) warnings.push_back(row->warnings.size());
  try {
    return add_greeks_to_rows(priced, trades, rows, runner);
  } catch (const AgreedOutOfMemory&) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i]->greeks.clear();
      rows[i]->warnings.resize(warnings[i]);
    }
  }
  const std::size_t half = trades.size() / 2;
  if (half == 0) return rows[0]->warnings.push_back(fmt::format("the Greeks are left out, since {}", memory_fault));
  add_part(priced, trades.first(half), rows.first(half), runner);
  add_part(priced, trades.subspan(half), rows.subspan(half), runner);
}

}  // namespace

void add_greeks_in_parts(const Valuation& priced, std::span<Row* const> rows, Runner& runner) {
  const Book& book = priced.book;
  for (std::size_t next = 0; next < rows.size() && book.wants_greeks();) {
    std::vector<std::size_t> trades;
    std::vector<Row*> taken;
    std::vector<std::size_t> warnings;
    for (std::size_t bumps = 0; next < rows.size() && bumps < most_bumps; ++next) {
      if (rows[next]->status != Status::ok) continue;
      trades.push_back(next);
      warnings.push_back(taken.emplace_back(rows[next])->warnings.size());
      bumps += bump_count(book, book.trades[next]);
    }
    if (trades.empty()) return;
    add_part(priced, trades, taken, runner);
    for (std::size_t i = 0; i < trades.size(); ++i) {
      const BookedTrade& trade = book.trades[trades[i]];
      const auto is_given = [&](Greek greek) { return book.wants(greek, trade); };
      taken[i]->lacks_greeks =
          taken[i]->warnings.size() > warnings[i] || !std::ranges::all_of(book.spec->greeks, is_given);
      note_spots(trade, book.market, *taken[i]);
    }
  }
}

}  // namespace lockstep
