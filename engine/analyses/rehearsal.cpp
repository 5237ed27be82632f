// Chooses the trades, and prices them with every sum left at 0.
#include "engine/analyses/rehearsal.hpp"

#include "engine/analyses/rows.hpp"
#include "engine/greeks/greeks.hpp"
#include "engine/trade/exercise_method.hpp"
#include "numerics/float_environment.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_of_a_kind = 8;  // enough to share a launch
constexpr std::size_t most_rehearsed = 256;

// A regression would need the GPU, and a fit would be made twice.
std::vector<std::size_t> trades_of_each_kind(const Book& book) {
  std::vector<std::size_t> chosen;
  std::map<std::string, std::size_t> counts;
  for (std::size_t i = 0; i < book.trades.size() && chosen.size() < most_rehearsed; ++i) {
    const BookedTrade& trade = book.trades[i];
    const Payoff& payoff = trade.payoff;
    if (!trade.faults.empty() || payoff.status != Payoff::Status::simulated) continue;
    if (payoff.right && !has_lattice(trade, book.market)) continue;
    if (has_fit(trade, book.market)) continue;
    Key key;
    key.add(trade.sampling.generator, trade.sampling.sample_paths, payoff.settlement.code);
    for (const Event& event : payoff.events) key.add(event.code);
    for (const u32 asset : payoff.assets) key.add(book.market.assets[asset].shape().key());
    if (counts[key.bytes()]++ < most_of_a_kind) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace

void Rehearsal::start(Foresee foresee) {
  const auto may_be_exercised = [](const BookedTrade& trade) { return trade.payoff.right.has_value(); };
  if (running_.valid() || (!book_.wants_greeks() && std::ranges::none_of(book_.trades, may_be_exercised))) return;
  running_ = std::async(std::launch::async, &Rehearsal::run, this, std::move(foresee));
}

void Rehearsal::run(const Foresee& foresee) {
  const DefaultFloatEnvironment environment;
  const std::unique_ptr<Book> book = rebook(book_, trades_of_each_kind(book_), {}, [](std::size_t, BookedTrade& trade) {
    trade.sampling.tolerance = 0;
    trade.sampling.upper_bound = false;
  });
  const Control control = {.cancel = &is_over_};
  Runner runner(*book, processors_, control);
  runner.only_rehearse(foresee);
  Valuation priced(*book, {}, book_.compares_valuations());
  runner.run({&priced, 1});
  std::deque<Row> rows;
  std::vector<std::size_t> trades;
  std::vector<Row*> rows_of_trades;
  for (std::size_t i = 0; i < book->trades.size() && book->wants_greeks(); ++i) {
    if (rows.emplace_back(make_row(book->trades[i], book->market, priced.values[i])).status != Status::ok) continue;
    trades.push_back(i);
    rows_of_trades.push_back(&rows.back());
  }
  if (!trades.empty()) add_greeks_to_rows(priced, trades, rows_of_trades, runner);
}

}  // namespace lockstep
