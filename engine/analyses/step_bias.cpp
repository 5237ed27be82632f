// Both runs are new ones, since the row's own has only one normal for each whole step.
#include "engine/analyses/step_bias.hpp"

#include "engine/greeks/greek_trades.hpp"
#include "engine/trade/time_grid.hpp"

namespace lockstep {
namespace {

// Sobol's bridge would share its dimensions out differently in the two runs.
std::unique_ptr<Book> book_in_form(const Valuation& priced, std::span<const std::size_t> trades, StepForm form) {
  return rebook(priced.book, trades, {}, [&](std::size_t i, BookedTrade& trade) {
    make_plain(trade, priced.values[trades[i]]);
    trade.step_form = form;
    Sampling& sampling = trade.sampling;
    if (sampling.generator != Generator::sobol) return;
    sampling.generator = Generator::philox;
    sampling.samples *= std::exchange(sampling.replicates, 1);
  });
}

void leave_out_step_bias(Row& row, std::string_view cause) {
  row.warnings.push_back(fmt::format("step_bias is left out, since {}", cause));
}

void compare_steps(const Valuation& priced, std::span<const std::size_t> trades, std::span<Row* const> rows,
                   Runner& runner) {
  constexpr std::array forms = {StepForm::paired, StepForm::halved};
  std::array<std::unique_ptr<Book>, 2> books;
  runner.for_each(books.size(), [&](std::size_t k) { books.at(k) = book_in_form(priced, trades, forms.at(k)); });
  std::vector<Valuation> runs;
  for (std::size_t k = 0; k < books.size(); ++k) {
    const Move step = {.input = "step", .asset = "", .size = k == 0 ? 1 : 0.5};
    Valuation& run = runs.emplace_back(*books.at(k), RunKey{priced.key.scenario, RunKey::Kind::bump, {step}}, true);
    for (std::size_t i = 0; i < trades.size(); ++i) run.values[i].rule = priced.values[trades[i]].rule;
  }
  runner.run(runs);
  for (std::size_t i = 0; i < trades.size(); ++i) {
    LinearCombination difference;
    std::string fault;
    for (const Valuation& run : runs) {
      const std::vector<Fault>& faults = run.book.trades[i].faults;
      if (fault.empty()) fault = faults.empty() ? run.values[i].fault : faults.front().cause;
      difference.add(&run == &runs.front() ? 1 : -1, run.values[i]);
    }
    Row& row = *rows[trades[i]];
    if (fault.empty()) row.step_bias = difference.times(priced.book.trades[trades[i]].scale());
    if (!fault.empty()) leave_out_step_bias(row, "at half the step " + fault);
  }
}

}  // namespace

void add_step_biases(const Valuation& priced, std::span<Row* const> rows, Runner& runner) {
  std::vector<std::size_t> stepped;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const BookedTrade& trade = priced.book.trades[i];
    if (!trade.sampling.step_bias || rows[i]->status != Status::ok) continue;
    if (priced.values[i].is_simulated && !TimeGrid(trade, priced.book.market).is_exact()) {
      stepped.push_back(i);
    } else {
      rows[i]->step_bias = Figure();
    }
  }
  try {
    if (!stepped.empty()) compare_steps(priced, stepped, rows, runner);
  } catch (const AgreedOutOfMemory&) {
    for (const std::size_t i : stepped) leave_out_step_bias(*rows[i], memory_fault);
  }
}

}  // namespace lockstep
