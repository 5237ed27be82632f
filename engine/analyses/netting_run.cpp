// Books the set's trades again, finds their rules and their regressions, and runs its paths.
#include "engine/analyses/netting_run.hpp"

#include "engine/exposure/trade_valuer.hpp"

namespace lockstep {
namespace {

// These bound the memory of training: the trades that are held at once, and the sums of those that train together.
constexpr std::size_t lot_trades = 1024;
constexpr u32 training_words = 1 << 23;

constexpr double doubtful_fit = 0.1;

class NettingRun {
 public:
  NettingRun(const BaseRun& base, const BookedSet& set, Runner& runner, const std::optional<Move>& move)
      : base_(base), set_(set), terms_(*base.book().exposure), runner_(runner), is_base_(!move) {
    key_.moves = {{"netting_set", set.id, static_cast<double>(terms_.sampling.training_paths)}};
    if (move) key_.moves.push_back(*move);
  }

  SetEstimates run(Shift shift) {
    book_trades(std::move(shift));
    find_rules();
    const JointPaths joint = join_paths();
    std::optional<RecordedPaths> paths;
    runner_.within_memory([&] { paths.emplace(joint, book_->market, book_->pool); });
    const SetContext context = {book_->market, joint, *paths, codes_, unit()};
    write_programs(context);
    estimate({context, set_, terms_, base_.book().spec->exposure->payments_on_date});
    return std::move(estimates_);
  }

 private:
  const BookedTrade& trade(std::size_t i) const { return book_->trades[i]; }

  void warn(const BookedTrade& booked, std::string_view text) {
    estimates_.warnings.push_back(fmt::format("{}: {}", booked.id, text));
  }

  void book_trades(Shift shift) {
    shift.more_assets = joint_market_assets(set_, base_.book());
    runner_.within_memory([&] {
      book_ = rebook(base_.book(), set_.trades, shift, [](std::size_t, BookedTrade& trade) {
        trade.replication = std::make_shared<Replication>();
        trade.sampling.is_single = false;
      });
    });
    for (const BookedTrade& own : book_->trades) {
      if (!own.faults.empty()) throw FailedSet{own.faults};
      estimates_.trades.push_back({own.id});
      if (own.tails.is_tilted) warn(own, "its value lies in rare paths, which its set's may miss");
    }
    for (const u32 asset : shift.more_assets) {
      if (!book_->market.assets[asset].faults.empty()) throw FailedSet{book_->market.assets[asset].faults};
    }
  }

  void find_rules() {
    Valuation valuation(*book_, key_, false);
    for (std::size_t i = 0; i < set_.trades.size() && is_base_; ++i)
      valuation.values[i].rule = base_[set_.trades[i]].value.rule;
    runner_.find_rules(std::array{&valuation});
    for (std::size_t i = 0; i < set_.trades.size(); ++i) {
      if (!valuation.values[i].fault.empty()) throw FailedSet{{trade(i).fault(valuation.values[i].fault)}};
      rules_.push_back(valuation.values[i].rule);
    }
  }

  JointPaths join_paths() {
    std::vector<const BookedTrade*> trades;
    for (const BookedTrade& own : book_->trades) trades.push_back(&own);
    Faults faults;
    const Place place(faults, "");
    JointPaths joint(trades, set_, terms_, *book_, place);
    joint.trade.kept.grid_market = &base_.book().market;  // so that a bump keeps its draws
    if (!faults.empty()) throw FailedSet{set_.faults_from(faults)};
    std::ranges::copy(joint.trade.warnings, std::back_inserter(estimates_.warnings));
    return joint;
  }

  double unit() const {
    double largest = 0;
    for (const std::size_t position : set_.trades) largest = max(largest, abs(base_.book().trades[position].scale()));
    return largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  }

  PanelSums run_panels(const PanelTask& task, const std::optional<RunKey>& key = {}) {
    runner_.progress().expect(PanelWork{task, {0, task.tiles()}}.cost());
    return runner_.run_panels(task, key);
  }

  void write_programs(const SetContext& context) {
    codes_.share_among_threads();
    std::optional<Pilot> pilot;
    if (std::ranges::any_of(book_->trades, [&](const BookedTrade& own) { return is_regressed(own, book_->market); }))
      runner_.within_memory([&] { pilot.emplace(context.paths, runner_.stages(), runner_.progress()); });
    programs_.resize(book_->trades.size());
    const std::size_t count = programs_.size();
    for (std::size_t first = 0; first < count; first += lot_trades) {
      std::vector<std::unique_ptr<TradeValuer>> valuers(std::min(lot_trades, count - first));
      const auto finish = [&](std::size_t i) {
        programs_[first + i] = valuers[i]->program(!set_.margin);
        valuers[i] = nullptr;
      };
      runner_.for_each(valuers.size(), [&](std::size_t i) {
        valuers[i] = std::make_unique<TradeValuer>(trade(first + i), rules_[first + i].get(), context,
                                                   pilot ? &*pilot : nullptr);
        if (valuers[i]->regression() == nullptr) finish(i);
      });
      for (std::size_t next = 0; next < valuers.size();) {
        std::vector<Trainee> group;
        for (u32 words = 0; next < valuers.size() && words < training_words; ++next) {
          if (valuers[next] == nullptr) continue;
          group.push_back({first + next, valuers[next]->regression(), words});
          words += group.back().regression->sum_count();
        }
        if (!group.empty()) train(group, context);
        const std::size_t first_refit = programs_.size();
        if (is_base_ || set_.margin) programs_.resize(first_refit + group.size());
        runner_.for_each(group.size(), [&](std::size_t k) {
          if (programs_.size() > first_refit)
            programs_[first_refit + k] = valuers[group[k].trade - first]->refit_program();
          finish(group[k].trade - first);
        });
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (programs_[i].states <= limits::netted_states) continue;
      throw FailedSet{
          {trade(i).fault(fmt::format("its exposure needs {} variables and unpaid amounts at once, and the limit is {}",
                                      programs_[i].states, limits::netted_states))}};
    }
  }

  struct Trainee {
    std::size_t trade;
    RegressedValue* regression;
    u32 first_sum;
  };

  void train(std::span<const Trainee> group, const SetContext& context) {
    std::vector<PanelProgram> programs(group.size());
    runner_.for_each(group.size(),
                     [&](std::size_t k) { programs[k] = group[k].regression->training_program(group[k].first_sum); });
    const u32 words = group.back().first_sum + group.back().regression->sum_count();
    const PanelSums sums = run_panels({context.paths.training_batch(), context.paths.rows(), programs, words});
    runner_.for_each(group.size(), [&](std::size_t k) {
      estimates_.trades[group[k].trade].fit = group[k].regression->fit(programs[k], sums.words);
    });
    for (const Trainee& own : group) judge_fit(own);
  }

  void judge_fit(const Trainee& own) {
    const BookedTrade& booked = trade(own.trade);
    std::optional<ValueFit>& fit = estimates_.trades[own.trade].fit;
    if (!fit) throw FailedSet{{booked.fault("it has no value on some of its netting set's paths")}};
    fit->error *= abs(booked.scale());
    if (fit->share > doubtful_fit) {
      warn(booked, fmt::format("its regression may miss its value by {:.0f}% on {}; more training_paths would help",
                               100 * fit->share, book_->market.clock.describe(fit->time)));
    }
    if (own.regression->misses_states())
      warn(booked, fmt::format("its regression sees at most {} of its levels and variables, and misses some",
                               SplineBasis::most_features));
  }

  void estimate(const NetExposure& net) {
    const std::size_t count = set_.trades.size();
    const SetStatistics statistics(net, is_base_ && count > 1 ? count : 0, is_base_);
    const PanelTask task = statistics.task(std::span(programs_).first(count));
    runner_.progress().expect(-rough_cost(set_, terms_));
    const PanelSums words = run_panels(task, key_);
    if (words.words[undefined_word] != 0)
      throw FailedSet{{set_.fault("its value overflows or is not a number on some paths")}};
    const BinnedSums sums(task, words, net.set.unit);
    estimates_.life = net.set.joint.life;
    estimates_.paths = terms_.sampling.paths();
    estimate_profile(net, sums);
    for (std::size_t i = 0; i < count && is_base_; ++i) {
      estimates_.trades[i].cva =
          (count > 1 ? sums.mean(statistics.first_word_of_share(i)) : estimates_.cva(set_.counterparty, terms_.times))
              .times(1);
    }
  }

  void estimate_profile(const NetExposure& net, const BinnedSums& sums) {
    const std::vector<double> levels = is_base_ ? base_.book().spec->exposure->quantiles : std::vector<double>();
    if (programs_.size() == set_.trades.size()) return read_profile(net, sums, nullptr, levels, estimates_);
    std::vector<std::vector<QuantileBand>> bands(net.point_count());
    for (std::size_t point = 0; point < bands.size(); ++point) {
      const auto with_above = [&](double share) { return sums.quantile(point, 1 - share).value / net.set.unit; };
      for (const double level : levels)
        bands[point].push_back({with_above(1.75 * (1 - level)), with_above(0.4 * (1 - level))});
    }
    const RefitStatistics statistics(net, bands);
    const PanelTask task = statistics.task(programs_);
    const PanelSums words = run_panels(task);
    const RefitSums refitted = {statistics, {task, words, net.set.unit}};
    read_profile(net, sums, &refitted, levels, estimates_);
  }

  const BaseRun& base_;
  const BookedSet& set_;
  const ExposureTerms& terms_;
  Runner& runner_;
  bool is_base_;
  RunKey key_ = {.kind = RunKey::Kind::exposure};
  std::unique_ptr<Book> book_;
  std::vector<std::shared_ptr<const Rule>> rules_;
  Pool codes_;
  std::vector<PanelProgram> programs_;  // the trades', and then any of their refits
  SetEstimates estimates_;
};

}  // namespace

SetEstimates simulate_set(const BaseRun& base, const BookedSet& set, Runner& runner, const std::optional<Move>& move,
                          Shift shift) {
  try {
    return NettingRun(base, set, runner, move).run(std::move(shift));
  } catch (const AgreedOutOfMemory&) {
    throw FailedSet{{set.fault(memory_fault)}};
  }
}

}  // namespace lockstep
