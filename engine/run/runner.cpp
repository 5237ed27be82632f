// The way through, a part of a large book at a time.
#include "engine/run/runner.hpp"

#include <utility>

#include "engine/exercise/upper_bound.hpp"
#include "engine/run/batch_run.hpp"

namespace lockstep {
namespace {

// A part's batches and tallies take about this much memory.
constexpr std::size_t part_bytes = 128 * limits::mebibyte;

// Records that reach past a trade's paths are dropped.
std::vector<Position> positions_in(Ledger* ledger, const Book& book) {
  if (ledger == nullptr || ledger->empty()) return {};
  std::vector<Position> positions(book.trades.size());
  std::erase_if(*ledger, [&](const auto& entry) {
    const Record record = Record::from(entry.second);
    if (entry.first >= positions.size() || record.samples > book.trades[entry.first].sampling.samples) return true;
    positions[entry.first] = record.position;
    return false;
  });
  return positions;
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
  for (const Valuation* valuation : valuations) ledgers.push_back(checkpoint_.ledger(valuation->name));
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

// `kept` is the checkpoint's record of the rule and of the upper bound so far, if there is a checkpoint.
void Runner::find_rule(const BookedTrade& trade, const MarketData& market, Valued& valued, Words* kept) {
  Preparation done;
  if (kept != nullptr && !kept->empty()) {
    done = Preparation::from(*kept);
  } else {
    done.rule = processors_.train(Training(trade, market, stages(), progress_), usage_);
  }
  const auto keep = [&] {
    rounds_.meet();
    if (kept != nullptr) *kept = done.words();
    checkpoint_.save_if_due();
  };
  keep();
  if (trade.sampling.upper_bound) {
    const auto run_nested = [&](const Work& work) { rounds_.run_extra(work); };
    valued.gap = duality_gap(trade, market, done.rule, stages(), {run_nested, keep, done.gaps, progress_});
  }
  valued.rule = std::make_shared<Rule>(std::move(done.rule));
}

// One at a time, so that training keeps within its bound on memory. Returns whether there are paths left to price.
bool Runner::prepare_exercise(const Task& task) {
  const Book& book = task.valuation->book;
  const BookedTrade& trade = book.trades[task.group.members[0][0]];
  Valued& valued = task.valuation->values[task.group.members[0][0]];
  if (!trade.payoff.right) return true;
  if (!valued.rule) {
    Ledger* rules = checkpoint_.ledger(task.valuation->name + " rules");
    find_rule(trade, book.market, valued, rules != nullptr ? &(*rules)[task.group.members[0][0]] : nullptr);
  }
  if (!valued.rule->exercises_today) return true;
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
  for (Task& task : plan(std::exchange(held_, {}))) {
    if (!prepare_exercise(task)) continue;
    bytes += part.emplace_back(std::move(task)).group.bytes;
    if (bytes < part_bytes) continue;
    run_part(part);
    part.clear();
    bytes = 0;
  }
  run_part(part);
}

void Runner::run_part(std::span<const Task> tasks) {
  std::vector<std::unique_ptr<BatchRun>> runs(tasks.size());
  const auto start = [&](std::size_t i) {
    runs[i] = std::make_unique<BatchRun>(tasks[i].group, *tasks[i].valuation, tasks[i].ledger, stages(), progress_);
  };
  threads().for_each(tasks.size(), start, progress_);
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
  rounds_.finish();
  run_.seconds = watch_.seconds();
  return run_;
}

}  // namespace lockstep
