// The way through, a part of a large book at a time.
#include "engine/run/runner.hpp"

#include <utility>

#include "engine/cpu/pilot.hpp"
#include "engine/exercise/exercised_trade.hpp"
#include "engine/run/walked_trade.hpp"
#include "engine/trade/tails.hpp"

namespace lockstep {
namespace {

// A part's batches and tallies take about this much memory.
constexpr std::size_t part_bytes = 128 * limits::mebibyte;
constexpr std::size_t first_part_bytes = part_bytes / 4;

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

double cost_of(const Group& group, const Book& book) {
  return group.path_cost * static_cast<double>(book.trades[group.first_trade()].sampling.paths());
}

// A convoy's members differ in one asset at most, and each scenario makes its own tables for the assets that it moves.
bool walks_alone(const Group& group, const Valuation& valuation) {
  const BookedTrade& trade = valuation.book.trades[group.first_trade()];
  const auto has_own_tables = [&](u32 asset) {
    const AssetData& own = valuation.book.market.assets[asset];
    return own.process.dimensions.has_table &&
           (trade.kept.steps.knots != nullptr || own.inputs != trade.kept.grid_market->assets[asset].inputs);
  };
  return valuation.key.scenario && valuation.key.moves.empty() && valuation.key.kind == RunKey::Kind::price &&
         (trade.kept.grid_market != nullptr || trade.kept.steps.knots != nullptr) &&
         std::ranges::count_if(trade.payoff.assets, has_own_tables) > 1;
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
    std::vector<std::size_t> trades;
    for (std::size_t i = 0; i < book.trades.size(); ++i) {
      if (valuations[k]->values[i].is_done) continue;
      valuations[k]->values[i].estimate.mean = book.trades[i].payoff.certain_value;
      if (valuations[k]->values[i].fault.empty()) trades.push_back(i);
    }
    groups[k] = group_trades(book, trades, valuations[k]->options, positions_in(ledgers[k], book), &progress_);
  };
  for (const std::size_t k : those_out_of_memory(valuations.size(), group_one)) {
    Valuation& valuation = *valuations[k];
    const auto group_alone = [&](std::size_t i) { group_trades(valuation.book, {&i, 1}); };
    for (const std::size_t i : those_out_of_memory(valuation.values.size(), group_alone))
      valuation.values[i].fault = memory_fault;
    within_memory([&] { group_one(k); });
  }
  std::vector<Task> tasks;
  for (std::size_t k = 0; k < valuations.size(); ++k) {
    for (Group& group : groups[k]) {
      const bool is_alone = walks_alone(group, *valuations[k]);
      tasks.push_back({valuations[k], ledgers[k], std::move(group), is_alone});
    }
  }
  return tasks;
}

// Returns whether there are paths left to price.
bool Runner::prepare_exercise(const Task& task) {
  const Book& book = task.valuation->book;
  const BookedTrade& trade = task.first_trade();
  TradeValue& trade_value = task.valuation->values[task.group.first_trade()];
  if (!trade.payoff.right) return true;
  if (trade_value.fault.empty() && !trade_value.rule->exercises_today && !trade.kept.has_tails)
    trade_value.fault = tail_fault(trade, book.market, trade_value.rule.get());
  if (trade.sampling.upper_bound && trade_value.fault.empty())
    trade_value.gap = find_gap(trade, book.market, *trade_value.rule, task.ledger);
  if (trade_value.fault.empty() && !trade_value.rule->exercises_today) return true;
  if (trade_value.fault.empty()) {
    trade_value.estimate.mean = exercised_value(*trade.payoff.right, *trade_value.rule);
    trade_value.offer_taken = offer_worth(trade.payoff.right->today, trade_value.estimate.mean);
  }
  usage_.cost_to_come -= cost_of(task.group, book);
  progress_.advance(cost_of(task.group, book));
  return false;
}

bool Runner::has_started(const Chores& chores) {
  std::int64_t is_under_way = chores.is_under_way() ? 1 : 0;
  rounds_.unite({&is_under_way, 1});
  return is_under_way != 0;
}

void Runner::hold(std::span<Valuation> valuations) {
  for (Valuation& valuation : valuations) held_.push_back(&valuation);
}

// The bumps of one asset of one trade come together, since a GPU can share their walks. Where it cannot, a scenario's
// trades do, since they share its tables. Each part is planned while the
// one before it runs, so the very first is small.
std::unique_ptr<Runner::Schedule> Runner::schedule(std::span<Valuation> valuations, bool is_ahead) {
  hold(valuations);
  std::vector<Valuation*> all = std::exchange(held_, {});
  std::vector<Task> tasks = plan(all);
  if (all.size() > 1) {
    std::ranges::stable_sort(tasks, {}, [&](const Task& task) {
      const std::vector<Move>& moves = task.valuation->key.moves;
      return std::tuple(moves.empty() ? std::string_view() : moves.front().asset,
                        task.walks_alone ? task.valuation->key.scenario : std::nullopt, key_of(task.first_trade()));
    });
  }
  double cost = 0;
  for (const Task& task : tasks) cost += cost_of(task.group, task.valuation->book);
  progress_.expect(repeats_ * cost);
  usage_.cost_to_come = std::max(usage_.cost_to_come, std::exchange(repeats_, 0) * cost);
  const auto waiting = std::ranges::stable_partition(
      tasks, [&](const Task& task) { return !task.valuation->needs_rule(task.group.first_trade()); });
  std::vector<Task> unruled(std::move_iterator(waiting.begin()), std::move_iterator(waiting.end()));
  tasks.erase(waiting.begin(), waiting.end());
  return std::make_unique<Schedule>(Schedule{std::move(all),
                                             Parts(std::move(tasks), is_ahead ? part_bytes : first_part_bytes, *this),
                                             std::move(unruled), cost});
}

void Runner::run(std::span<Valuation> valuations) { run(schedule(valuations), {}); }

// The trades that need no rule go first, while the threads find those of the others.
void Runner::run(std::unique_ptr<Schedule> schedule, std::vector<Chores*> beside, Schedule* next) {
  usage_.cost_to_come = std::max(usage_.cost_to_come, schedule->cost + (next != nullptr ? next->cost : 0));
  Chores* const ahead = next != nullptr ? next->ready.planning() : nullptr;
  Lattices lattices(schedule->valuations, *this);
  beside.insert(beside.begin(), &lattices.solving);
  run_parts(schedule->ready, beside, ahead);
  find_rules(schedule->valuations, lattices);
  Parts ruled(std::move(schedule->unruled), first_part_bytes, *this);
  run_parts(ruled, std::span(beside).subspan(1), ahead);
}

Runner::Parts::Parts(std::vector<Task> tasks, std::size_t first_bytes, Runner& runner) : tasks_(std::move(tasks)) {
  std::erase_if(tasks_, [&](const Task& task) { return !runner.prepare_exercise(task); });
  take(first_bytes, runner);
}

std::unique_ptr<Runner::Part> Runner::Parts::take(std::size_t next_bytes, Runner& runner) {
  const std::span<const Task> rest = std::span(tasks_).subspan(taken_);
  std::size_t count = 0;
  for (std::size_t bytes = 0; count < rest.size(); bytes += rest[count++].group.bytes) {
    const bool has_same_trade = count > 0 && key_of(rest[count].first_trade()) == key_of(rest[count - 1].first_trade());
    if (bytes >= next_bytes + (has_same_trade ? part_bytes / 8 : 0)) break;
  }
  taken_ += count;
  return std::exchange(next_, count == 0 ? nullptr : std::make_unique<Part>(rest.first(count), runner));
}

// `ahead` starts beside the last.
void Runner::run_parts(Parts& parts, std::span<Chores* const> beside, Chores* ahead) {
  while (const std::unique_ptr<Part> part = parts.take(part_bytes, *this)) {
    std::vector<Chores*> chores = {parts.planning() != nullptr ? parts.planning() : ahead};
    chores.insert(chores.end(), beside.begin(), beside.end());
    run_part(*part, chores);
  }
}

Runner::Part::Part(std::span<const Task> given, Runner& runner)
    : tasks(given),
      runs(given.size()),
      planning(
          given.size(),
          [this, &runner](std::size_t i, Progress& progress) {
            const auto& [valuation, ledger, group, is_alone] = tasks[i];
            const std::size_t first = group.first_trade();
            Plan plan =
                plan_group(group, valuation->book, valuation->values[first].rule.get(), valuation->options[first],
                           {.is_binned = valuation->is_binned, .has_company = tasks.size() > 1 && !is_alone});
            if (!plan.batch().sweep) plan = after_pilot(std::move(plan), runner.stages(), progress);
            runs[i] = std::make_unique<BatchRun>(std::move(plan), *valuation, ledger, runner.stages());
          },
          runner.threads(), runner.progress()) {}

// A batch that finds no memory beside the others gets a turn of its own.
void Runner::run_part(Part& part, std::span<Chores* const> beside) {
  const std::span<const Task> tasks = part.tasks;
  const std::vector<std::size_t> left_out = finish(part.planning);
  for (const std::size_t i : left_out) part.runs[i].reset();
  std::erase(part.runs, nullptr);
  for (const auto& run : part.runs) {
    run->resume();
    progress_.advance(run->cost_so_far());
  }
  const bool has_waited = run_beside(std::move(part.runs), beside);
  if (!has_waited || !left_out.empty()) spent_.clear();
  if (tasks.size() > 1) {
    for (const std::size_t i : left_out) run_part(*std::make_unique<Part>(tasks.subspan(i, 1), *this), {});
  } else if (!left_out.empty()) {
    for (const Siblings& family : tasks[0].group.families) {
      for (const std::size_t trade : family) tasks[0].valuation->values[trade].fault = memory_fault;
    }
  }
}

// Returns whether it had to wait for a GPU, and so started the chores.
bool Runner::run_beside(std::vector<std::unique_ptr<BatchRun>> runs, std::span<Chores* const> beside) {
  std::vector<std::unique_ptr<BatchRun>> spent = std::exchange(spent_, {});
  Chores freeing(
      spent.size(), [&](std::size_t i, Progress&) { spent[i].reset(); }, threads(), progress_);
  const Progress::OnWaiting waiting(progress_, [&] {
    freeing.start();
    for (Chores* chores : beside) {
      if (chores != nullptr) chores->start();
    }
  });
  run_to_the_end(std::move(runs));
  return waiting.has_run();
}

void Runner::run_to_the_end(std::vector<std::unique_ptr<BatchRun>> runs) {
  while (!runs.empty()) {
    std::vector<Work> work;
    std::size_t count = 0;
    for (WorkBudget budget = rounds_.budget(); count < runs.size() && !budget.is_spent(); ++count) {
      if (const Work item = runs[count]->next(budget); item.tiles != 0) work.push_back(item);
    }
    rounds_.run(work);
    for (std::size_t i = 0; i < count; ++i) {
      runs[i]->finish_round();
      progress_.poll();
    }
    for (std::unique_ptr<BatchRun>& run : runs) {
      if (run->is_over()) spent_.push_back(std::move(run));
    }
    std::erase(runs, nullptr);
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
