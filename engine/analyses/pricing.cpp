// Values the book and each of its scenarios, and makes their rows.
#include "engine/analyses/pricing.hpp"

#include "engine/analyses/digest.hpp"
#include "engine/analyses/rehearsal.hpp"
#include "engine/analyses/rows.hpp"
#include "engine/analyses/scenario.hpp"
#include "engine/analyses/solve.hpp"
#include "engine/analyses/step_bias.hpp"
#include "engine/greeks/greeks.hpp"
#include "engine/greeks/linear_combination.hpp"
#include "engine/market/scenarios.hpp"

namespace lockstep {
namespace {

constexpr std::size_t most_bumps = 65'536;  // valuations that Greeks plan at once, which bounds their memory

class Pricing {
 public:
  Pricing(const Book& book, std::map<std::size_t, TradeValue> known, Runner& runner)
      : book_(book),
        runner_(runner),
        base_(book, {}, !book.scenarios.empty()),
        rows_(book.trades.size() * (1 + book.scenarios.size())) {
    for (auto& [trade, trade_value] : known) base_.values[trade] = std::move(trade_value);
  }

  std::vector<Row> run() {
    double bumps = 0;
    for (const BookedTrade& trade : book_.trades)
      bumps += static_cast<double>(bump_count(book_, trade)) + (trade.sampling.step_bias ? 4 : 0);
    runner_.expect_repeats((1 + bumps / static_cast<double>(book_.trades.size())) *
                           static_cast<double>(1 + book_.scenarios.size()));
    runner_.run({&base_, 1});
    for (std::size_t i = 0; i < book_.trades.size(); ++i) {
      if ((row(i, 0) = make_row(book_.trades[i], book_.market, base_.values[i])).status != Status::error)
        sound_.push_back(i);
      for (std::size_t k = 0; k < book_.scenarios.size() && row(i, 0).status == Status::error; ++k) {
        (row(i, k + 1) = row(i, 0)).scenario = book_.scenarios[k].name;
      }
    }
    for (const std::size_t i : sound_) {
      if (row(i, 0).status == Status::ok || base_.values[i].is_done) row(i, 0).solved = book_.trades[i].solved;
    }
    add_analyses(base_, 0);
    const std::size_t wave = std::clamp<std::size_t>(wave_trades / book_.trades.size(), 1, wave_books);
    for (std::size_t first = 0; first < book_.scenarios.size(); first += wave)
      add_scenarios(first, std::min(wave, book_.scenarios.size() - first), sound_);
    return std::move(rows_);
  }

  Rules rules() const {
    Rules trained;
    for (const TradeValue& trade_value : base_.values) trained.push_back(trade_value.rule);
    return trained;
  }

 private:
  Row& row(std::size_t trade, std::size_t scenario) { return rows_[trade * (1 + book_.scenarios.size()) + scenario]; }

  void add_analyses(const Valuation& priced, std::size_t scenario) {
    add_greeks(priced, scenario);
    std::vector<Row*> rows(priced.book.trades.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = &row(priced.book.trades[i].position, scenario);
    add_step_biases(priced, rows, runner_);
  }

  void add_greeks(const Valuation& priced, std::size_t scenario) {
    const std::vector<BookedTrade>& all = priced.book.trades;
    for (std::size_t next = 0; next < all.size() && !book_.spec->greeks.empty();) {
      std::vector<std::size_t> trades;
      std::vector<Row*> rows;
      for (std::size_t bumps = 0; next < all.size() && bumps < most_bumps; ++next) {
        if (row(all[next].position, scenario).status != Status::ok) continue;
        trades.push_back(next);
        rows.push_back(&row(all[next].position, scenario));
        bumps += bump_count(book_, all[next]);
      }
      if (trades.empty()) return;
      add_greeks(priced, trades, rows);
    }
  }

  // Short of memory, it halves the trades until it has found those that do not fit.
  void add_greeks(const Valuation& priced, std::span<const std::size_t> trades, std::span<Row* const> rows) {
    std::vector<std::size_t> warnings;
    for (const Row* row : rows) warnings.push_back(row->warnings.size());
    try {
      return add_greeks_to_rows(priced, trades, rows, runner_);
    } catch (const AgreedOutOfMemory&) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i]->greeks.clear();
        rows[i]->warnings.resize(warnings[i]);
      }
    }
    const std::size_t half = trades.size() / 2;
    if (half == 0) return rows[0]->warnings.push_back(fmt::format("the Greeks are left out, since {}", memory_fault));
    add_greeks(priced, trades.first(half), rows.first(half));
    add_greeks(priced, trades.subspan(half), rows.subspan(half));
  }

  // Likewise, but it halves the scenarios first.
  void add_scenarios(std::size_t first, std::size_t count, std::span<const std::size_t> trades) {
    if (run_scenarios(first, count, trades)) return;
    if (count > 1) {
      add_scenarios(first, count / 2, trades);
      return add_scenarios(first + count / 2, count - count / 2, trades);
    }
    if (trades.size() > 1) {
      add_scenarios(first, 1, trades.first(trades.size() / 2));
      return add_scenarios(first, 1, trades.subspan(trades.size() / 2));
    }
    for (const std::size_t trade : trades)
      place_scenario_row(failed_row(book_.trades[trade], memory_fault), trade, first);
  }

  // Returns whether they fitted in memory.
  bool run_scenarios(std::size_t first, std::size_t count, std::span<const std::size_t> trades) {
    std::vector<std::unique_ptr<Book>> books(count);
    const auto book_one = [&](std::size_t k) {
      books[k] = rebook(book_, trades, shift_of(book_.scenarios[first + k], book_),
                        [&](std::size_t i, BookedTrade& trade) { fix_paths(trade.sampling, base_.values[trades[i]]); });
    };
    std::vector<Valuation> valuations;
    valuations.reserve(count);
    try {
      runner_.for_each(count, book_one);
      for (std::size_t k = 0; k < count; ++k) valuations.emplace_back(*books[k], RunKey{first + k}, true);
      runner_.run(valuations);
    } catch (const AgreedOutOfMemory&) {
      return false;
    }
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t i = 0; i < trades.size(); ++i) add_scenario_row(valuations[k], i, first + k);
      add_analyses(valuations[k], first + k + 1);
    }
    return true;
  }

  Row& place_scenario_row(Row made, std::size_t trade, std::size_t scenario) {
    made.scenario = book_.scenarios[scenario].name;
    name_scenario(made.faults, book_.scenarios[scenario]);
    return row(trade, scenario + 1) = std::move(made);
  }

  void add_scenario_row(const Valuation& valuation, std::size_t index, std::size_t scenario) {
    const BookedTrade& trade = valuation.book.trades[index];
    Row& made =
        place_scenario_row(make_row(trade, valuation.book.market, valuation.values[index]), trade.position, scenario);
    if (made.status == Status::error) return;
    if (std::string doubt = doubt_about(book_.scenarios[scenario], trade.market_assets(), book_.market); !doubt.empty())
      made.warnings.push_back(std::move(doubt));
    LinearCombination change;
    change.add(trade.reporting.fx_rate(), valuation.values[index]);
    change.add(-book_.trades[trade.position].reporting.fx_rate(), base_.values[trade.position]);
    made.change = {made.price - row(trade.position, 0).price, change.times(trade.quantity).std_error};
  }

  const Book& book_;
  Runner& runner_;
  Valuation base_;
  std::vector<Row> rows_;
  std::vector<std::size_t> sound_;  // the trades whose base rows have not failed
};

}  // namespace

Results price_book(const Book& book, Processors& processors, const Control& control, Findings* findings) {
  if (book.trades.empty()) throw JobError("instruments", no_instruments);
  Runner runner(book, processors, control);
  Rehearsal rehearsal(book, processors);
  runner.on_compiling(std::bind_front(&Rehearsal::start, &rehearsal));
  Results results;
  try {
    SolvedBook solved = solve_book(book, !book.scenarios.empty(), runner);
    Pricing pricing(solved.book ? *solved.book : book, std::move(solved.values), runner);
    results.rows = pricing.run();
    if (findings != nullptr) *findings = {pricing.rules(), std::move(solved.book)};
  } catch (...) {
    runner.save();
    throw;
  }
  results.reporting_currency = book.reporting_currency();
  results.digest = digest(results.rows);
  results.run = runner.finish();
  return results;
}

}  // namespace lockstep
