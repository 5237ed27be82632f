// Simulates books for one call: groups their trades, trains rules, lays out batches and runs them round by round.
#pragma once

#include "engine/checkpoint/checkpoint.hpp"
#include "engine/run/batch_run.hpp"
#include "engine/run/chores.hpp"
#include "engine/run/rounds.hpp"
#include "engine/run/valuation.hpp"

namespace lockstep {

class Runner {
 public:
  // `book` is the job's own.
  Runner(const Book& book, Processors& processors, const Control& control);

  Progress& progress() { return progress_; }
  ThreadPool& threads() { return processors_.threads(); }
  const Stages& stages() const { return processors_.stages(); }

  void on_compiling(OnCompiling action) { usage_.on_compiling = std::move(action); }
  void only_rehearse(Foresee foresee) { usage_.rehearse = std::move(foresee); }  // every sum then stays 0

  // For the progress: all the work to come is about this many times that of the next run.
  void expect_repeats(double times) { repeats_ = times; }

  // Fills in their values. They run together, so that small ones fill a GPU.
  void run(std::span<Valuation> valuations);

  // The same in two steps, for valuations that come in waves. A schedule must not outlast its valuations. Once they
  // have a GPU busy, the chores start, and later the planning of the `next` schedule, which `is_ahead`.
  struct Schedule;
  std::unique_ptr<Schedule> schedule(std::span<Valuation> valuations, bool is_ahead = false);
  void run(std::unique_ptr<Schedule> schedule, std::vector<Chores*> beside, Schedule* next = nullptr);

  bool has_started(const Chores& chores);  // here or on another rank

  // Returns the chores that ran out of memory, here or on another rank.
  std::vector<std::size_t> finish(Chores& chores);
  void finish_within_memory(Chores& chores);  // see within_memory

  // These are to run with the next ones, and must last until then.
  void hold(std::span<Valuation> valuations);

  // For each trade that may be exercised and has no rule yet. `run` does this too.
  void find_rules(std::span<Valuation* const> valuations);

  // All of a netting set's tiles. With a key, a checkpoint keeps their sums. Throws AgreedOutOfMemory.
  PanelSums run_panels(const PanelTask& task, const std::optional<RunKey>& key = {});

  // Runs one trade's part of the work, and returns false if that ran out of memory, here or on another rank. The action
  // must not itself exchange anything with other ranks.
  bool fits_in_memory(const std::function<void()>& action);

  // The same, but it throws AgreedOutOfMemory, and then forgets the valuations that it held.
  void within_memory(const std::function<void()>& action);

  // Shares actions among the threads, within memory.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& action);

  void save() { checkpoint_.save(); }
  Run finish();

 private:
  struct Task {
    Valuation* valuation;
    Ledger* ledger;
    Group group;
    bool walks_alone;  // no other valuation's batch could join it in a convoy

    const BookedTrade& first_trade() const { return valuation->book.trades[group.first_trade()]; }
  };

  // The tasks that run together, and the chores that plan them.
  struct Part {
    Part(std::span<const Task> given, Runner& runner);

    std::span<const Task> tasks;
    std::vector<std::unique_ptr<BatchRun>> runs;
    Chores planning;
  };

  // Cuts tasks into parts, one ahead of the one that runs.
  class Parts {
   public:
    Parts(std::vector<Task> tasks, std::size_t first_bytes, Runner& runner);

    std::unique_ptr<Part> take(std::size_t next_bytes, Runner& runner);      // or null
    Chores* planning() const { return next_ ? &next_->planning : nullptr; }  // of the part that will be taken next

   private:
    std::vector<Task> tasks_;
    std::size_t taken_ = 0;
    std::unique_ptr<Part> next_;
  };

  // The trades whose rules come from a lattice, and the chores that solve those.
  struct Lattices {
    Lattices(std::span<Valuation* const> valuations, Runner& runner);

    std::vector<ValuedTrade> trades;
    Chores solving;
  };

  [[noreturn]] void give_up();
  bool fits_here(const std::function<void()>& action);
  std::vector<std::size_t> those_out_of_memory(std::size_t count, const std::function<void(std::size_t)>& action);
  std::vector<Task> plan(const std::vector<Valuation*>& valuations);
  bool prepare_exercise(const Task& task);
  void train_together(std::span<const ValuedTrade> trades);
  void train(const ValuedTrade& own);
  std::optional<Figure> find_gap(const BookedTrade& trade, const MarketData& market, const Rule& rule, Ledger* ledger);
  void find_rules(std::span<Valuation* const> valuations, Lattices& lattices);
  void run_parts(Parts& parts, std::span<Chores* const> beside, Chores* ahead);
  void run_part(Part& part, std::span<Chores* const> beside);
  bool run_beside(std::vector<std::unique_ptr<BatchRun>> runs, std::span<Chores* const> beside);
  void run_to_the_end(std::vector<std::unique_ptr<BatchRun>> runs);

  const Stopwatch watch_;
  Processors& processors_;
  Run run_;
  Progress progress_;
  Usage usage_ = {progress_, run_};
  Checkpoint checkpoint_;
  Rounds rounds_;
  double repeats_ = 0;
  std::vector<Valuation*> held_;
  // These are freed once a GPU has the next part, which would otherwise wait for that.
  std::vector<std::unique_ptr<BatchRun>> spent_;
};

struct Runner::Schedule {
  std::vector<Valuation*> valuations;
  Parts ready;
  std::vector<Task> unruled;
  double cost;
};

}  // namespace lockstep
