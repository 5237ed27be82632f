// Runs the scenarios in waves, and makes their rows.
#include "engine/analyses/scenario_rows.hpp"

#include "engine/analyses/row_risk.hpp"
#include "engine/analyses/scenario.hpp"
#include "engine/analyses/step_bias.hpp"
#include "engine/market/scenarios.hpp"
#include "engine/run/waves.hpp"

namespace lockstep {
namespace {

// So that many threads book a large book's scenario.
constexpr std::size_t slice_trades = 1024;

// A run is one scenario of one slice of the trades.
class ScenarioRows {
 public:
  ScenarioRows(const BaseRun& base, Runner& runner, const TakeScenarioRow& take)
      : base_(base),
        book_(base.book()),
        runner_(runner),
        take_(take),
        has_more_runs_(has_scenario_greeks(book_) || has_step_biases()),
        slices_(has_more_runs_ ? 1 : divide_up(base.sound.size(), slice_trades)) {}

  // Rows that need the runner themselves keep the waves from overlapping.
  void run() {
    const std::vector<std::size_t> ends = even_waves(book_.scenarios.size() * slices_, book_.trades.size() / slices_);
    if (!has_more_runs_) try_waves(ends);
    for (const std::size_t end : ends) {
      if (next_ < end) run_until(end);
    }
  }

 private:
  using Trades = std::span<const std::size_t>;

  bool has_step_biases() const {
    return book_.keeps_scenario_rows() &&
           std::ranges::any_of(book_.trades, [](const BookedTrade& trade) { return trade.sampling.step_bias; });
  }

  std::size_t scenario_of(std::size_t run) const { return run / slices_; }
  Trades trades_of(std::size_t run) const {
    const auto start = [&](std::size_t slice) { return base_.sound.data() + slice * base_.sound.size() / slices_; };
    return {start(run % slices_), start(run % slices_ + 1)};
  }

  // Short of memory, it halves the runs and then a run's trades, until it has found those that do not fit.
  void run_until(std::size_t end) {
    const std::size_t first = next_;
    if (end - first == 1) return run_part(first, trades_of(first));
    if (try_waves({end - first})) return;
    run_until((first + end) / 2);
    run_until(end);
  }

  void run_part(std::size_t run, Trades trades) {
    next_ = run;
    if (try_waves({1}, trades)) return;
    if (trades.size() > 1) {
      run_part(run, trades.first(trades.size() / 2));
      return run_part(run, trades.subspan(trades.size() / 2));
    }
    take_(trades.front(), scenario(), named(failed_row(book_.trades[trades.front()], memory_fault)), {});
    ++next_;
  }

  // From the next run on. Returns whether they all fitted in memory.
  bool try_waves(std::vector<std::size_t> ends, std::optional<Trades> only = {}) {
    const std::size_t first = next_;
    const std::size_t end = first + ends.back();
    const auto book = [&](std::size_t k) {
      const Trades trades = only.value_or(trades_of(first + k));
      return base_.shifted(trades, shift_of(book_.scenarios[scenario_of(first + k)], book_, trades));
    };
    try {
      run_waves(
          {.ends = std::move(ends),
           .book = book,
           .valuation = [&](std::size_t k, const Book& own) { return Valuation(own, {scenario_of(first + k)}, true); },
           .take = [&](std::size_t, const Valuation& valuation) { add_rows(valuation); }},
          runner_);
    } catch (const AgreedOutOfMemory&) {  // NOLINT(bugprone-empty-catch): next_ shows how far it came
    }
    return next_ == end;
  }

  std::size_t scenario() const { return scenario_of(next_); }

  Row named(Row row) const {
    row.scenario = book_.scenarios[scenario()].name;
    name_scenario(row.faults, book_.scenarios[scenario()]);
    return row;
  }

  void add_rows(const Valuation& valuation) {
    const std::vector<BookedTrade>& trades = valuation.book.trades;
    std::vector<Row> rows(trades.size());
    std::vector<Row*> pointers(trades.size());
    for (std::size_t i = 0; i < trades.size(); ++i)
      pointers[i] = &(rows[i] = named(make_row(trades[i], valuation.book.market, valuation.values[i])));
    for (std::size_t i = 0; i < trades.size(); ++i) add_doubts(trades[i], rows[i]);
    if (has_scenario_greeks(book_)) add_greeks_in_parts(valuation, pointers, runner_);
    if (book_.keeps_scenario_rows()) add_step_biases(valuation, pointers, runner_);
    for (std::size_t i = 0; i < trades.size(); ++i) {
      ValueChange change;
      if (rows[i].status != Status::error) {
        change = change_between(base_[trades[i].position], {trades[i], valuation.values[i], rows[i]});
        rows[i].change = change.figure;
      }
      take_(trades[i].position, scenario(), std::move(rows[i]), change);
    }
    ++next_;
  }

  void add_doubts(const BookedTrade& trade, Row& row) const {
    if (row.status == Status::error) return;
    for (std::string doubt : {doubt_about(book_.scenarios[scenario()], trade.market_assets(), book_.market),
                              doubt_about_passed_exercise(base_[trade.position], trade)}) {
      if (!doubt.empty()) row.warnings.push_back(std::move(doubt));
    }
  }

  const BaseRun& base_;
  const Book& book_;
  Runner& runner_;
  const TakeScenarioRow& take_;
  bool has_more_runs_;
  std::size_t slices_;
  std::size_t next_ = 0;  // the first run that has no rows yet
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
  if (!base.sound.empty()) ScenarioRows(base, runner, take).run();
}

}  // namespace lockstep
