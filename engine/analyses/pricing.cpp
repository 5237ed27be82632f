// Values the book, then its Greeks, its P&L, its scenarios and its exposure, and gathers the rows.
#include "engine/analyses/pricing.hpp"

#include "engine/analyses/digest.hpp"
#include "engine/analyses/exposure.hpp"
#include "engine/analyses/pnl.hpp"
#include "engine/analyses/pnl_steps.hpp"
#include "engine/analyses/rehearsal.hpp"
#include "engine/analyses/row_risk.hpp"
#include "engine/analyses/scenario_rows.hpp"
#include "engine/analyses/solve.hpp"
#include "engine/analyses/step_bias.hpp"
#include "engine/analyses/value_at_risk.hpp"
#include "engine/greeks/bumps.hpp"

namespace lockstep {
namespace {

// Roughly, of the whole book.
double valuation_count(const Book& book) {
  double bumps = 0;
  for (const BookedTrade& trade : book.trades)
    bumps += static_cast<double>(bump_count(book, trade)) + (trade.sampling.step_bias ? 4 : 0);
  const double with_risk = 1 + bumps / static_cast<double>(book.trades.size());
  return with_risk + (book.later ? pnl_steps : 0) +
         static_cast<double>(book.scenarios.size()) * (has_scenario_greeks(book) ? with_risk : 1);
}

class Pricing {
 public:
  Pricing(const Book& book, std::map<std::size_t, TradeValue> known, Runner& runner)
      : book_(book),
        runner_(runner),
        base_(book, {}, book.compares_valuations()),
        rows_per_trade_(1 + (book.keeps_scenario_rows() ? book.scenarios.size() : 0)) {
    for (auto& [trade, trade_value] : known) base_.values[trade] = std::move(trade_value);
    results_.rows.resize(book.trades.size() * rows_per_trade_);
    if (book.spec->var) results_.var = start_var(book);
  }

  Results run() {
    runner_.expect_repeats(valuation_count(book_));
    expect_exposures(book_, runner_.progress());
    runner_.run({&base_, 1});
    std::vector<Row*> rows(book_.trades.size());
    BaseRun base = {base_, rows, {}};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Row& row = *(rows[i] = &place(make_row(book_.trades[i], book_.market, base_.values[i]), i, 0));
      if (results_.var) note_in_var(row, nullptr, *results_.var);
      if (row.status == Status::error) continue;
      base.sound.push_back(i);
      if (row.status == Status::ok || base_.values[i].is_done) row.solved = book_.trades[i].solved;
    }
    add_greeks_in_parts(base_, rows, runner_);
    add_step_biases(base_, rows, runner_);
    if (book_.later) explain_pnl(base, runner_, totals_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::erase_if(rows[i]->greeks, [&](const Sensitivity& greek) { return !book_.asks_for(greek.greek); });
      totals_.add_base(i, *rows[i]);
    }
    price_scenarios(base, runner_, std::bind_front(&Pricing::add_scenario_row, this));
    results_.netting_sets = find_exposures(base, runner_);
    std::move(totals_).finish(results_);
    return std::move(results_);
  }

  Rules rules() const {
    Rules trained;
    for (const TradeValue& trade_value : base_.values) trained.push_back(trade_value.rule);
    return trained;
  }

 private:
  // The rows of a trade share its tags.
  Row& place(Row row, std::size_t trade, std::size_t offset) {
    Row* const own = &results_.rows[trade * rows_per_trade_];
    const Tags& tags = book_.tags_of(trade);
    if (!tags.empty()) row.tags = offset == 0 ? std::make_shared<const Tags>(tags) : own->tags;
    return own[offset] = std::move(row);
  }

  void add_scenario_row(std::size_t trade, std::size_t scenario, Row row, const ValueChange& change) {
    totals_.add(trade, scenario, row, change);
    const Row& base = results_.rows[trade * rows_per_trade_];
    if (results_.var && base.status != Status::error)
      note_in_var(row, book_.keeps_scenario_rows() ? nullptr : &base, *results_.var);
    if (book_.keeps_scenario_rows()) place(std::move(row), trade, scenario + 1);
  }

  const Book& book_;
  Runner& runner_;
  Valuation base_;
  std::size_t rows_per_trade_;
  Totals totals_{book_};
  Results results_;
};

}  // namespace

Results price_book(const Book& book, Processors& processors, const Control& control, Findings* findings) {
  if (book.trades.empty()) throw JobError("instruments", no_instruments);
  Runner runner(book, processors, control);
  Rehearsal rehearsal(book, processors);
  runner.on_compiling(std::bind_front(&Rehearsal::start, &rehearsal));
  Results results;
  try {
    SolvedBook solved = solve_book(book, book.compares_valuations(), runner);
    Pricing pricing(solved.book ? *solved.book : book, std::move(solved.values), runner);
    results = pricing.run();
    results.digest = digest(results, runner);
    if (findings != nullptr) *findings = {pricing.rules(), std::move(solved.book)};
  } catch (...) {
    runner.save();
    throw;
  }
  results.reporting_currency = book.reporting_currency();
  results.run = runner.finish();
  return results;
}

}  // namespace lockstep
