// Runs the scenarios in waves, and makes their rows.
#include "engine/analyses/scenario_rows.hpp"

#include "engine/analyses/row_risk.hpp"
#include "engine/analyses/scenario.hpp"
#include "engine/analyses/step_bias.hpp"
#include "engine/market/scenarios.hpp"
#include "engine/run/waves.hpp"

namespace lockstep {
namespace {

class ScenarioRows {
 public:
  ScenarioRows(const BaseRun& base, Runner& runner, const TakeScenarioRow& take)
      : base_(base), book_(base.book()), runner_(runner), take_(take) {}

  // Rows that need runs of their own keep the waves from overlapping.
  void run() {
    const std::vector<std::size_t> ends = even_waves(book_.scenarios.size(), book_.trades.size());
    if (!has_scenario_greeks(book_) && !has_step_biases()) try_waves(ends, base_.sound);
    for (const std::size_t end : ends) {
      if (next_ < end) run_until(end, base_.sound);
    }
  }

 private:
  bool has_step_biases() const {
    return book_.keeps_scenario_rows() &&
           std::ranges::any_of(book_.trades, [](const BookedTrade& trade) { return trade.sampling.step_bias; });
  }

  // Short of memory, it halves the scenarios and then the trades, until it has found those that do not fit.
  void run_until(std::size_t end, std::span<const std::size_t> trades) {
    const std::size_t first = next_;
    if (try_waves({end - first}, trades)) return;
    if (end - first > 1) {
      run_until((first + end) / 2, trades);
      return run_until(end, trades);
    }
    if (trades.size() > 1) {
      run_until(end, trades.first(trades.size() / 2));
      next_ = first;
      return run_until(end, trades.subspan(trades.size() / 2));
    }
    for (const std::size_t trade : trades)
      take_(trade, first, named(failed_row(book_.trades[trade], memory_fault), first), {});
    next_ = end;
  }

  // From the next scenario on. Returns whether they all fitted in memory.
  bool try_waves(std::vector<std::size_t> ends, std::span<const std::size_t> trades) {
    const std::size_t first = next_;
    const std::size_t end = first + ends.back();
    try {
      run_waves(
          {.ends = std::move(ends),
           .book = [&](std::size_t k) { return base_.shifted(trades, shift_of(book_.scenarios[first + k], book_)); },
           .valuation = [&](std::size_t k, const Book& book) { return Valuation(book, {first + k}, true); },
           .take = [&](std::size_t, const Valuation& valuation) { add_rows(valuation); }},
          runner_);
    } catch (const AgreedOutOfMemory&) {  // NOLINT(bugprone-empty-catch): next_ shows how far it came
    }
    return next_ == end;
  }

  Row named(Row row, std::size_t scenario) const {
    row.scenario = book_.scenarios[scenario].name;
    name_scenario(row.faults, book_.scenarios[scenario]);
    return row;
  }

  void add_rows(const Valuation& valuation) {
    const std::vector<BookedTrade>& trades = valuation.book.trades;
    std::vector<Row> rows(trades.size());
    std::vector<Row*> pointers(trades.size());
    for (std::size_t i = 0; i < trades.size(); ++i)
      pointers[i] = &(rows[i] = named(make_row(trades[i], valuation.book.market, valuation.values[i]), next_));
    for (std::size_t i = 0; i < trades.size(); ++i) add_doubts(trades[i], rows[i]);
    if (has_scenario_greeks(book_)) add_greeks_in_parts(valuation, pointers, runner_);
    if (book_.keeps_scenario_rows()) add_step_biases(valuation, pointers, runner_);
    for (std::size_t i = 0; i < trades.size(); ++i) {
      ValueChange change;
      if (rows[i].status != Status::error) {
        change = change_between(base_[trades[i].position], {trades[i], valuation.values[i], rows[i]});
        rows[i].change = change.figure;
      }
      take_(trades[i].position, next_, std::move(rows[i]), change);
    }
    ++next_;
  }

  void add_doubts(const BookedTrade& trade, Row& row) const {
    if (row.status == Status::error) return;
    for (std::string doubt : {doubt_about(book_.scenarios[next_], trade.market_assets(), book_.market),
                              doubt_about_passed_exercise(base_[trade.position], trade)}) {
      if (!doubt.empty()) row.warnings.push_back(std::move(doubt));
    }
  }

  const BaseRun& base_;
  const Book& book_;
  Runner& runner_;
  const TakeScenarioRow& take_;
  std::size_t next_ = 0;  // the first scenario that has no rows yet
};

}  // namespace

bool has_scenario_greeks(const Book& book) {
  return !book.spec->greeks.empty() && book.spec->scenario_greeks && book.keeps_scenario_rows();
}

void price_scenarios(const BaseRun& base, Runner& runner, const TakeScenarioRow& take) {
  const std::vector<Scenario>& scenarios = base.book().scenarios;
  if (scenarios.empty()) return;
  for (std::size_t trade = 0; trade < base.rows.size(); ++trade) {
    for (std::size_t k = 0; k < scenarios.size() && base.rows[trade]->status == Status::error; ++k) {
      Row row = *base.rows[trade];
      row.scenario = scenarios[k].name;
      take(trade, k, std::move(row), {});
    }
  }
  ScenarioRows(base, runner, take).run();
}

}  // namespace lockstep
