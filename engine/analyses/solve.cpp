// Prices a trade again and again on the same draws, with another term each time.
#include "engine/analyses/solve.hpp"

#include "engine/analyses/replayed_trade.hpp"
#include "engine/analyses/root_search.hpp"
#include "engine/analyses/rows.hpp"
#include "engine/book/shift.hpp"
#include "engine/book/trade_compiler.hpp"
#include "engine/greeks/greek_trades.hpp"

namespace lockstep {
namespace {

class Solver {
 public:
  Solver(const Book& book, std::size_t index, bool is_binned, Runner& runner)
      : book_(book), index_(index), is_binned_(is_binned), runner_(runner) {}

  // Books the trade again in `solved`, or fails it there.
  std::optional<TradeValue> run(Book& solved) {
    const BookedTrade& given = book_.trades[index_];
    BookedTrade& trade = solved.trades[index_];
    const Solve& solve = *book_.spec->instruments[given.position].solve;
    const Row first = price_at(given.solved->value);
    if (first.status == Status::error) {
      trade.faults = first.faults;
      return std::nullopt;
    }
    const auto figure_at = [&](double term) -> std::optional<Figure> {
      const Row row = price_at(term);
      return row.status == Status::error ? std::nullopt : std::optional(Figure{row.price, row.std_error});
    };
    const Root root = find_root(given.solved->value, {first.price, first.std_error}, solve.price, figure_at);
    if (!root.term) {
      if (!is_ever_alive_) return std::nullopt;
      trade.faults = {trade.fault(fmt::format("solving for {}: it {}", in_quotes(solve.key), root.failure))};
      return std::nullopt;
    }

    // It loses the warnings of the terms that it started from, and compiling gives those of the new ones.
    std::erase_if(trade.warnings,
                  [&](const std::string& text) { return std::ranges::count(first_warnings_, text) != 0; });
    set_term(*root.term, trade);
    trade.kept = {};
    trade.tails = {};
    Faults faults;
    runner_.within_memory([&] {
      TradeCompiler(solved).compile(book_.spec->instruments[given.position], trade,
                                    Place(faults, trade_place(given.position)));
    });
    TradeValue& trade_value = values_.at(root.term->value);
    const double tolerance = given.sampling.tolerance;
    if (tolerance > 0 && abs(trade.scale()) * trade_value.estimate.error > tolerance)
      trade.warnings.emplace_back("the error is above the tolerance, since the paths were chosen at the starting term");
    trade_value.is_done = true;
    return trade.sampling.upper_bound ? std::nullopt : std::optional(std::move(trade_value));
  }

 private:
  // With a tolerance, the first price that takes paths says how many.
  void set_term(Figure term, BookedTrade& trade) const {
    trade.solved = term;
    if (first_simulated_ != nullptr) fix_paths(trade.sampling, *first_simulated_);
  }

  Row price_at(double term) {
    std::unique_ptr<Book> trial;
    runner_.within_memory([&] {
      trial = rebook(book_, {&index_, 1}, {Change::scenario}, [&](std::size_t, BookedTrade& trade) {
        set_term({term, 0}, trade);
        trade.sampling.upper_bound = false;
      });
    });
    const BookedTrade& booked = trial->trades.front();
    is_ever_alive_ = is_ever_alive_ || (booked.faults.empty() && booked.payoff.status != Payoff::Status::expired);
    if (values_.empty()) first_warnings_ = booked.warnings;
    const Move move = {.input = "solve", .asset = "", .size = term};
    Valuation valuation(*trial, {.moves = {move}}, is_binned_);
    runner_.run({&valuation, 1});
    const TradeValue& kept = values_[term] = std::move(valuation.values.front());
    if (first_simulated_ == nullptr && kept.is_simulated) first_simulated_ = &kept;
    return make_row(booked, trial->market, kept);
  }

  const Book& book_;
  std::size_t index_;
  bool is_binned_;
  Runner& runner_;
  std::map<double, TradeValue> values_;  // by term
  const TradeValue* first_simulated_ = nullptr;
  std::vector<std::string> first_warnings_;
  bool is_ever_alive_ = false;  // if not, it has expired whatever the term
};

}  // namespace

SolvedBook solve_book(const Book& book, bool is_binned, Runner& runner, std::optional<std::size_t> only) {
  SolvedBook found;
  std::unique_ptr<Book> solved;
  for (std::size_t i = 0; i < book.trades.size(); ++i) {
    const BookedTrade& trade = book.trades[i];
    if (!trade.solved || !trade.faults.empty() || only.value_or(i) != i) continue;
    if (!solved) {
      runner.within_memory([&] {
        solved = book_like(book, book.market);
        solved->trades = book.trades;
      });
    }
    try {
      if (std::optional<TradeValue> value = Solver(book, i, is_binned, runner).run(*solved))
        found.values.emplace(i, std::move(*value));
    } catch (const AgreedOutOfMemory&) {
      solved->trades[i].faults = {trade.fault(memory_fault)};
    }
  }
  found.book = std::move(solved);
  return found;
}

SolvedBook solve_trade(const Book& book, const std::optional<std::string>& id, Processors& processors,
                       const Control& control) {
  const std::size_t index = find_trade(book, id);
  if (!book.trades[index].solved) return {};
  const Control alone = {.cancel = control.cancel};
  Runner runner(book, processors, alone);
  return solve_book(book, false, runner, index);
}

}  // namespace lockstep
