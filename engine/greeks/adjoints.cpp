// Sweeps run in waves, which bound the memory of their sums. While a GPU runs one wave, the threads plan the next, and
// take the sums of the one before back to the quotes.
#include "engine/greeks/adjoints.hpp"

#include "engine/greeks/swept_trade.hpp"

namespace lockstep {
namespace {

constexpr std::size_t wave_sweeps = 256;
constexpr std::size_t planned_sweeps = 64;  // at a time

class SweepWave {
 public:
  SweepWave(const GreekTrades& greek_trades, Runner& runner)
      : greek_trades_(greek_trades),
        runner_(runner),
        finishing_(
            1, [this](std::size_t, Progress& progress) { differentiate(progress); }, runner.threads(),
            runner.progress()) {}

  bool is_full() const { return swept_.size() == wave_sweeps || bytes_ > limits::sweep_bytes; }

  void add(std::unique_ptr<SweptTrade> swept) {
    bytes_ += swept->sum_bytes();
    if (swept->has_paths()) {
      valuations_.push_back(swept->valuation());
      with_paths_.push_back(swept.get());
    }
    swept_.push_back(std::move(swept));
  }

  std::span<Valuation> valuations() { return valuations_; }
  void schedule(bool is_ahead) { schedule_ = runner_.schedule(valuations_, is_ahead); }
  void run(SweepWave& before, const SweepWave* after) {
    runner_.run(std::move(schedule_), {&before.finishing_}, after != nullptr ? after->schedule_.get() : nullptr);
  }

  // Once its valuations have run. Calls leave_out(trade, cause) for those that failed.
  void finish(const std::function<void(std::size_t, const std::string&)>& leave_out) {
    const bool has_fitted = runner_.finish(finishing_).empty();
    for (const auto& swept : swept_) {
      if (!has_fitted && swept->failure().empty()) swept->fail(memory_fault);
      swept->failure().empty() ? swept->add_to_row() : leave_out(swept->index(), swept->failure());
    }
  }

 private:
  // An input, and its position among those of each trade that may use it.
  struct Use {
    const Input* input;
    std::vector<std::pair<SweptTrade*, std::size_t>> users = {};
  };

  std::vector<Use> list_uses() const {
    std::vector<Use> uses;
    std::unordered_map<const Input*, std::size_t> positions;
    for (const auto& swept : swept_) {
      for (std::size_t i = 0; i < swept->inputs().size() && swept->failure().empty(); ++i) {
        const auto [found, is_new] = positions.try_emplace(swept->inputs()[i], uses.size());
        if (is_new) uses.push_back({found->first});
        uses[found->second].users.emplace_back(swept.get(), i);
      }
    }
    return uses;
  }

  // Only an input that may move a trade's steps or its payoff has it booked again.
  void differentiate(const Use& use) const {
    const Input& input = *use.input;
    if (input.role.path_adjoint) {
      for (const auto& [swept, position] : use.users) swept->differentiate(position);
    } else if (input.role.moves_only_tables) {
      const auto perturbed = shifted_asset(greek_trades_.book().market, *input.asset, input.perturbation);
      for (const auto& [swept, position] : use.users) swept->differentiate(position, *perturbed);
    } else {
      std::vector<std::size_t> trades;
      trades.reserve(use.users.size());
      for (const auto& user : use.users) trades.push_back(user.first->index());
      const auto perturbed = greek_trades_.shifted(trades, input.perturbation, RunKey::Kind::sweep);
      for (std::size_t i = 0; i < trades.size(); ++i)
        use.users[i].first->differentiate(use.users[i].second, *perturbed, i);
    }
  }

  void differentiate(Progress& progress) {
    const InParallel in_parallel = [&](std::size_t count, const auto& task) {
      runner_.threads().for_each(count, task, progress);
    };
    for (const SweptTrade* swept : with_paths_) swept->share_fitted_slopes(in_parallel);
    in_parallel(with_paths_.size(),
                [&](std::size_t i) { with_paths_[i]->take_sums(valuations_[i].values.front(), in_parallel); });
    const std::vector<Use> uses = list_uses();
    in_parallel(uses.size(), [&](std::size_t i) { differentiate(uses[i]); });
    valuations_.clear();  // their sums take long to free
  }

  const GreekTrades& greek_trades_;
  Runner& runner_;
  std::vector<std::unique_ptr<SweptTrade>> swept_;
  std::size_t bytes_ = 0;
  std::vector<Valuation> valuations_;
  std::vector<SweptTrade*> with_paths_;  // one for each valuation
  std::unique_ptr<Runner::Schedule> schedule_;
  Chores finishing_;
};

class Sweeps {
 public:
  Sweeps(const GreekTrades& greek_trades, Runner& runner)
      : greek_trades_(greek_trades), runner_(runner), market_inputs_(greek_trades.book().market) {
    for (std::size_t i = 0; i < greek_trades.size(); ++i) {
      if (greek_trades.has_sweep(i)) unplanned_.push_back(i);
    }
    // The first waves then need few kernels, and have much to do while the others compile.
    std::ranges::stable_sort(unplanned_, std::greater(),
                             [&](std::size_t i) { return greek_trades.book().trades[i].payoff.assets.size(); });
  }

  std::vector<std::size_t> run(const std::function<void()>& meanwhile) && {
    std::unique_ptr<SweepWave> done = next_wave();
    runner_.hold(done->valuations());
    meanwhile();
    runner_.run({});
    for (std::unique_ptr<SweepWave> wave = scheduled_wave(false); done;) {
      std::unique_ptr<SweepWave> next = scheduled_wave(true);
      if (wave) wave->run(*done, next.get());
      done->finish(std::bind_front(&Sweeps::leave_out, this));
      done = std::exchange(wave, std::move(next));
    }
    std::ranges::sort(failed_);
    return std::move(failed_);
  }

 private:
  void leave_out(std::size_t trade, const std::string& cause) {
    failed_.push_back(trade);
    if (InputPartials* partials = greek_trades_.partials_of(trade)) partials->is_whole = false;
    if (greek_trades_.wants_inputs(trade))
      greek_trades_.row_of(trade).warnings.push_back("inputs is left out, since " + cause);
  }

  void plan_more() {
    std::vector<std::unique_ptr<SweptTrade>> made(std::min(unplanned_.size(), planned_sweeps));
    const auto plan_one = [&](std::size_t i, Progress&) {
      made[i] = std::make_unique<SweptTrade>(greek_trades_, unplanned_[i], market_inputs_);
    };
    Chores planning(made.size(), plan_one, runner_.threads(), runner_.progress());
    for (const std::size_t i : runner_.finish(planning)) {
      made[i].reset();
      leave_out(unplanned_[i], memory_fault);
    }
    for (std::unique_ptr<SweptTrade>& swept : made) {
      if (swept) planned_.push_back(std::move(swept));
      unplanned_.pop_front();
    }
  }

  std::unique_ptr<SweepWave> next_wave() {
    auto wave = std::make_unique<SweepWave>(greek_trades_, runner_);
    while (!wave->is_full()) {
      while (planned_.empty() && !unplanned_.empty()) plan_more();
      if (planned_.empty()) break;
      wave->add(std::move(planned_.front()));
      planned_.pop_front();
    }
    return wave;
  }

  std::unique_ptr<SweepWave> scheduled_wave(bool is_ahead) {
    if (unplanned_.empty() && planned_.empty()) return nullptr;
    std::unique_ptr<SweepWave> wave = next_wave();
    wave->schedule(is_ahead);
    return wave;
  }

  const GreekTrades& greek_trades_;
  Runner& runner_;
  MarketInputs market_inputs_;
  std::deque<std::size_t> unplanned_;
  std::deque<std::unique_ptr<SweptTrade>> planned_;
  std::vector<std::size_t> failed_;
};

}  // namespace

std::vector<std::size_t> add_adjoint_greeks(const GreekTrades& greek_trades, Runner& runner,
                                            const std::function<void()>& meanwhile) {
  return Sweeps(greek_trades, runner).run(meanwhile);
}

}  // namespace lockstep
