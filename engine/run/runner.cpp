// The way through, a part of a large book at a time.
#include "engine/run/runner.hpp"

#include <utility>

#include "engine/exercise/boundary.hpp"
#include "engine/exercise/upper_bound.hpp"
#include "engine/plan/tails.hpp"

namespace lockstep {
namespace {

// A part's batches and tallies take about this much memory.
constexpr std::size_t part_bytes = 128 * limits::mebibyte;

std::vector<Position> positions_in(const Ledger* ledger, const Book& book) {
  if (ledger == nullptr || ledger->records.empty()) return {};
  std::vector<Position> positions;
  positions.reserve(book.trades.size());
  for (const BookedTrade& trade : book.trades) {
    const Record* record = ledger->record_of(trade);
    positions.push_back(record != nullptr ? record->position : Position());
  }
  return positions;
}

bool needs_rule(const BookedTrade& trade, const Valued& valued) {
  return trade.payoff.right && !valued.rule && valued.fault.empty() && trade.faults.empty() &&
         trade.payoff.outlook == Payoff::Outlook::simulated;
}

double cost_of(const Group& group, const Book& book) {
  return group.path_cost * static_cast<double>(book.trades[group.members[0][0]].sampling.paths());
}

}  // namespace

Runner::Runner(const Book& book, Processors& processors, const Control& control)
    : processors_(processors),
      run_(processors.describe()),
      progress_(control),
      checkpoint_(book, control),
      rounds_(processors, usage_, control) {}

std::vector<Runner::Task> Runner::plan(const std::vector<Valuation*>& valuations) {
  std::vector<Ledger*> ledgers;
  ledgers.reserve(valuations.size());
  for (const Valuation* valuation : valuations)
    ledgers.push_back(checkpoint_.ledger(valuation->key, valuation->wave, valuation->book));
  std::vector<std::vector<Group>> groups(valuations.size());
  const auto group_one = [&](std::size_t k) {
    const Book& book = valuations[k]->book;
    for (std::size_t i = 0; i < book.trades.size(); ++i)
      valuations[k]->values[i].estimate.mean = book.trades[i].payoff.certain_value;
    groups[k] = group_trades(book, positions_in(ledgers[k], book), &progress_);
  };
  threads().for_each(valuations.size(), group_one, progress_);
  std::vector<Task> tasks;
  double cost = 0;
  for (std::size_t k = 0; k < valuations.size(); ++k) {
    for (Group& group : groups[k]) {
      cost += cost_of(group, valuations[k]->book);
      tasks.push_back({valuations[k], ledgers[k], std::move(group)});
    }
  }
  progress_.expect(repeats_ * cost);
  usage_.cost_to_come = std::max(usage_.cost_to_come, std::max(std::exchange(repeats_, 0), 1.0) * cost);
  return tasks;
}

// Lattices share the threads. Regressions go one at a time, so that training keeps within its bound on memory.
void Runner::find_rules(std::span<Valuation* const> valuations) {
  std::vector<std::pair<Valuation*, std::size_t>> boundaries;
  for (Valuation* valuation : valuations) {
    for (std::size_t i = 0; i < valuation->values.size(); ++i) {
      const BookedTrade& trade = valuation->book.trades[i];
      if (!needs_rule(trade, valuation->values[i])) continue;
      has_boundary(trade) ? void(boundaries.emplace_back(valuation, i)) : train(*valuation, i);
    }
  }
  const auto solve = [&](std::size_t k) {
    const auto [valuation, i] = boundaries[k];
    const Book& book = valuation->book;
    valuation->values[i].rule =
        std::make_shared<Rule>(find_boundary(book.trades[i], book.market, stages(), threads(), progress_));
  };
  threads().for_each(boundaries.size(), solve, progress_);
}

bool Runner::fits_in_memory(const std::function<void()>& action) {
  std::int64_t has_failed = 0;
  try {
    action();
  } catch (const std::bad_alloc&) {
    has_failed = 1;
  } catch (const OutOfGpuMemory& error) {
    has_failed = 1;
    run_.gpu_failure = error.what();
  }
  if (has_failed != 0) progress_.recover();
  rounds_.unite({&has_failed, 1});
  return has_failed == 0;
}

void Runner::train(Valuation& valuation, std::size_t index) {
  const BookedTrade& trade = valuation.book.trades[index];
  Ledger* const ledger = checkpoint_.ledger(valuation.key);
  std::shared_ptr<const Rule>& rule = valuation.values[index].rule;
  if (ledger != nullptr && ledger->rules.contains(key_of(trade))) rule = ledger->rules[key_of(trade)];
  const auto find = [&] {
    if (!rule) rule = std::make_shared<Rule>(processors_.find_rule(trade, valuation.book.market, usage_));
  };
  if (!fits_in_memory(find)) {
    rule = nullptr;
    valuation.values[index].fault =
        fmt::format("{} in training its exercise rule; lower training_paths, or give it fewer dates", memory_fault);
    return;
  }
  if (ledger != nullptr) ledger->rules[key_of(trade)] = rule;
  checkpoint_.save_if_due();
}

Figure Runner::find_gap(const BookedTrade& trade, const MarketData& market, const Rule& rule, Ledger* ledger) {
  std::vector<double> unkept;
  const auto run_nested = [&](const Work& work) { rounds_.run_extra(work); };
  const auto note = [&] {
    rounds_.meet();
    checkpoint_.save_if_due();
  };
  return duality_gap(trade, market, rule, stages(),
                     {run_nested, note, ledger != nullptr ? ledger->gaps[key_of(trade)] : unkept, progress_});
}

// Returns whether there are paths left to price.
bool Runner::prepare_exercise(const Task& task) {
  const Book& book = task.valuation->book;
  const BookedTrade& trade = book.trades[task.group.members[0][0]];
  Valued& valued = task.valuation->values[task.group.members[0][0]];
  if (!trade.payoff.right) return true;
  if (valued.fault.empty() && !valued.rule->exercises_today && !trade.keeps_tails)
    valued.fault = tail_fault(trade, book.market, valued.rule.get());
  if (trade.sampling.upper_bound && valued.fault.empty())
    valued.gap = find_gap(trade, book.market, *valued.rule, task.ledger);
  if (valued.fault.empty() && !valued.rule->exercises_today) return true;
  valued.estimate.mean = intrinsic_today(trade, book.market);
  usage_.cost_to_come -= cost_of(task.group, book);
  progress_.advance(cost_of(task.group, book));
  return false;
}

void Runner::hold(std::span<Valuation> valuations) {
  for (Valuation& valuation : valuations) held_.push_back(&valuation);
}

void Runner::run(std::span<Valuation> valuations) {
  hold(valuations);
  std::vector<Task> part;
  std::size_t bytes = 0;
  const std::vector<Valuation*> all = std::exchange(held_, {});
  std::vector<Task> tasks = plan(all);
  find_rules(all);
  for (Task& task : tasks) {
    if (!prepare_exercise(task)) continue;
    bytes += part.emplace_back(std::move(task)).group.bytes;
    if (bytes < part_bytes) continue;
    run_part(part);
    part.clear();
    bytes = 0;
  }
  run_part(part);
}

// A batch that finds no memory beside the other threads' gets a second try alone.
std::vector<std::unique_ptr<BatchRun>> Runner::start_runs(std::span<const Task> tasks) {
  std::vector<std::unique_ptr<BatchRun>> runs(tasks.size());
  std::vector<std::int64_t> have_failed(tasks.size());
  const auto start = [&](std::size_t i) {
    try {
      runs[i] = std::make_unique<BatchRun>(tasks[i].group, *tasks[i].valuation, tasks[i].ledger, stages(), progress_);
      have_failed[i] = 0;
    } catch (const std::bad_alloc&) {
      have_failed[i] = 1;
    }
  };
  threads().for_each(tasks.size(), start, progress_);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (have_failed[i] != 0) start(i);
  }
  rounds_.unite(have_failed);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (have_failed[i] == 0) continue;
    runs[i].reset();
    for (const Siblings& family : tasks[i].group.members) {
      for (const std::size_t trade : family) tasks[i].valuation->values[trade].fault = memory_fault;
    }
  }
  std::erase(runs, nullptr);
  return runs;
}

void Runner::run_part(std::span<const Task> tasks) {
  std::vector<std::unique_ptr<BatchRun>> runs = start_runs(tasks);
  while (!runs.empty()) {
    std::vector<Work> work;
    std::size_t count = 0;
    for (Ration ration = rounds_.ration(); count < runs.size() && !ration.is_spent(); ++count) {
      if (const Work item = runs[count]->next(ration); item.tiles != 0) work.push_back(item);
    }
    rounds_.run(work);
    for (std::size_t i = 0; i < count; ++i) {
      runs[i]->finish_round();
      progress_.poll();
    }
    std::erase_if(runs, [](const auto& run) { return run->is_over(); });
    checkpoint_.save_if_due();
  }
}

Run Runner::finish() {
  run_.notice = checkpoint_.finish();
  rounds_.finish();
  run_.seconds = watch_.seconds();
  return run_;
}

}  // namespace lockstep
