// The way through, a part of a large book at a time.
#include "engine/run/runner.hpp"

#include <utility>

#include "engine/cpu/pilot.hpp"
#include "engine/exercise/boundary.hpp"
#include "engine/exercise/upper_bound.hpp"
#include "engine/run/walked_trade.hpp"
#include "engine/trade/tails.hpp"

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

bool needs_rule(const BookedTrade& trade, const TradeValue& trade_value) {
  return trade.payoff.right && !trade_value.rule && trade_value.fault.empty() && trade.faults.empty() &&
         trade.payoff.status == Payoff::Status::simulated;
}

std::vector<std::pair<Valuation*, std::size_t>> lattice_trades(std::span<Valuation* const> valuations) {
  std::vector<std::pair<Valuation*, std::size_t>> trades;
  for (Valuation* valuation : valuations) {
    for (std::size_t i = 0; i < valuation->values.size(); ++i) {
      const BookedTrade& trade = valuation->book.trades[i];
      if (needs_rule(trade, valuation->values[i]) && has_boundary(trade, valuation->book.market))
        trades.emplace_back(valuation, i);
    }
  }
  return trades;
}

double cost_of(const Group& group, const Book& book) {
  return group.path_cost * static_cast<double>(book.trades[group.first_trade()].sampling.paths());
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

Runner::Lattices::Lattices(std::span<Valuation* const> valuations, Runner& runner)
    : trades(lattice_trades(valuations)),
      solving(
          trades.size(),
          [this, &runner](std::size_t k, Progress& progress) {
            const auto [valuation, i] = trades[k];
            const Book& book = valuation->book;
            valuation->values[i].rule = std::make_shared<Rule>(
                find_boundary(book.trades[i], book.market, runner.stages(), runner.threads(), progress));
          },
          runner.threads(), runner.progress()) {}

void Runner::find_rules(std::span<Valuation* const> valuations) {
  Lattices lattices(valuations, *this);
  find_rules(valuations, lattices);
}

// Lattices share the threads. Regressions go one at a time, so that training keeps within its bound on memory.
void Runner::find_rules(std::span<Valuation* const> valuations, Lattices& lattices) {
  for (const std::size_t k : finish(lattices.solving)) {
    TradeValue& trade_value = lattices.trades[k].first->values[lattices.trades[k].second];
    trade_value.rule = nullptr;
    trade_value.fault = memory_fault;
  }
  for (Valuation* valuation : valuations) {
    for (std::size_t i = 0; i < valuation->values.size(); ++i) {
      if (needs_rule(valuation->book.trades[i], valuation->values[i])) train(*valuation, i);
    }
  }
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

std::optional<Figure> Runner::find_gap(const BookedTrade& trade, const MarketData& market, const Rule& rule,
                                       Ledger* ledger) {
  std::vector<double> unkept;
  const auto run_nested = [&](const Work& work) { rounds_.run_extra(work); };
  const auto note = [&] {
    rounds_.meet();
    checkpoint_.save_if_due();
  };
  std::vector<double>& gaps = ledger != nullptr ? ledger->gaps[key_of(trade)] : unkept;
  try {
    return duality_gap(trade, market, rule, stages(),
                       {.run = run_nested,
                        .within_memory = std::bind_front(&Runner::within_memory, this),
                        .note = note,
                        .gaps = gaps,
                        .progress = progress_});
  } catch (const AgreedOutOfMemory&) {
    return std::nullopt;
  }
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
  trade_value.estimate.mean = intrinsic_today(trade, book.market);
  usage_.cost_to_come -= cost_of(task.group, book);
  progress_.advance(cost_of(task.group, book));
  return false;
}

void Runner::hold(std::span<Valuation> valuations) {
  for (Valuation& valuation : valuations) held_.push_back(&valuation);
}

// The bumps of one asset of one trade come together, since a GPU can share their walks. The trades that need no rule go
// first, while the threads find those of the others.
void Runner::run(std::span<Valuation> valuations, Chores* beside) {
  hold(valuations);
  const std::vector<Valuation*> all = std::exchange(held_, {});
  std::vector<Task> tasks = plan(all);
  if (all.size() > 1) {
    std::ranges::stable_sort(tasks, {}, [&](const Task& task) {
      const std::vector<Move>& moves = task.valuation->key.moves;
      return std::pair(moves.empty() ? std::string_view() : moves.front().asset, key_of(task.first_trade()));
    });
  }
  const auto waiting = std::ranges::stable_partition(tasks, [&](const Task& task) {
    return !needs_rule(task.first_trade(), task.valuation->values[task.group.first_trade()]);
  });
  std::vector<Task> later(std::move_iterator(waiting.begin()), std::move_iterator(waiting.end()));
  tasks.erase(waiting.begin(), waiting.end());

  Lattices lattices(all, *this);
  run_tasks(std::move(tasks), std::array{&lattices.solving, beside});
  find_rules(all, lattices);
  run_tasks(std::move(later), {&beside, 1});
}

// Each part is planned while the one before it runs, so the first is small.
void Runner::run_tasks(std::vector<Task> tasks, std::span<Chores* const> beside) {
  std::erase_if(tasks, [&](const Task& task) { return !prepare_exercise(task); });
  std::span<const Task> rest = tasks;
  std::size_t most_bytes = part_bytes / 4;
  const auto take_part = [&] {
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < rest.size(); bytes += rest[count++].group.bytes) {
      const bool has_same_trade =
          count > 0 && key_of(rest[count].first_trade()) == key_of(rest[count - 1].first_trade());
      if (bytes >= most_bytes + (has_same_trade ? part_bytes / 8 : 0)) break;
    }
    most_bytes = part_bytes;
    return count == 0 ? nullptr : std::make_unique<Part>(std::exchange(rest, rest.subspan(count)).first(count), *this);
  };
  for (std::unique_ptr<Part> part = take_part(); part;) {
    std::unique_ptr<Part> next = take_part();
    std::vector<Chores*> chores = {next ? &next->planning : nullptr};
    chores.insert(chores.end(), beside.begin(), beside.end());
    run_part(*part, chores);
    part = std::move(next);
  }
}

Runner::Part::Part(std::span<const Task> given, Runner& runner)
    : tasks(given),
      runs(given.size()),
      planning(
          given.size(),
          [this, &runner](std::size_t i, Progress& progress) {
            const auto& [valuation, ledger, group] = tasks[i];
            const std::size_t first = group.first_trade();
            Plan plan = plan_group(group, valuation->book, valuation->values[first].rule.get(),
                                   valuation->options[first], valuation->is_binned);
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
  std::vector<std::unique_ptr<BatchRun>> spent = std::exchange(spent_, {});
  Chores freeing(
      spent.empty() ? 0 : 1, [&](std::size_t, Progress&) { spent.clear(); }, threads(), progress_);
  bool has_waited = false;
  progress_.on_waiting([&] {
    has_waited = true;
    freeing.start();
    for (Chores* chores : beside) {
      if (chores != nullptr) chores->start();
    }
  });
  run_to_the_end(std::move(part.runs));
  progress_.on_waiting(nullptr);
  if (!has_waited || !left_out.empty()) spent_.clear();
  if (tasks.size() > 1) {
    for (const std::size_t i : left_out) run_part(*std::make_unique<Part>(tasks.subspan(i, 1), *this), {});
  } else if (!left_out.empty()) {
    for (const Siblings& family : tasks[0].group.families) {
      for (const std::size_t trade : family) tasks[0].valuation->values[trade].fault = memory_fault;
    }
  }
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
