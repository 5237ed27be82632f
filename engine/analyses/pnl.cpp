// Reprices after each step on the base rows' own draws.
#include "engine/analyses/pnl.hpp"

#include "engine/analyses/pnl_greeks.hpp"
#include "engine/analyses/pnl_steps.hpp"
#include "engine/market/roll.hpp"
#include "engine/run/waves.hpp"

namespace lockstep {
namespace {

// So many trades are explained at once, which bounds the memory.
constexpr std::size_t most_explained = wave_trades;

// What is known of a trade after the latest step.
struct Explained {
  std::size_t position;
  ValueChange so_far = {};  // from the base
  PnlChanges pnl = {{{}}};  // the first is for the whole change
  std::string fault = {};
};

ValueChange less(ValueChange change, const ValueChange& other) {
  change.figure.value -= other.figure.value;
  change.noise.add(-1, other.noise);
  return change;
}

ValueChange with_own_error(const Figure& figure) {
  ValueChange change = {figure};
  change.noise.add(1, 0, figure.std_error, {});
  return change;
}

std::string absent_asset(const BookedTrade& trade, const Book& book) {
  std::vector<u32> assets = trade.market_assets();
  for (const FxLeg leg : trade.reporting.legs) assets.push_back(leg.pair);
  for (const u32 asset : assets) {
    if (book.later->asset(asset) == nullptr)
      return fmt::format("pnl.market has no asset {}", in_quotes(book.market.assets[asset].name));
  }
  return "";
}

class PnlPart {
 public:
  PnlPart(const BaseRun& base, std::span<const std::size_t> trades, Runner& runner) : base_(base), book_(base.book()) {
    runner.within_memory(
        [&] { rolled_ = base.shifted(trades, {.size = Change::scenario, .advance = book_.later->advance}); });
    for (const BookedTrade& trade : rolled_->trades) {
      Explained& own = explained_.emplace_back(Explained{trade.position});
      if (base.rows[trade.position]->status == Status::expired) continue;
      own.fault =
          trade.faults.empty() ? absent_asset(trade, book_) : "once time has passed, " + trade.faults.front().cause;
      if (own.fault.empty()) live_.push_back(explained_.size() - 1);
    }
    const auto book_step = [&](std::size_t step) {
      return rebook(*rolled_, live_, shift_after(static_cast<PnlStep>(step), book_, rolled_->market));
    };
    const auto valuation = [](std::size_t step, const Book& book) {
      return Valuation(book, {.moves = {{"pnl", "", static_cast<double>(step)}}}, true);
    };
    run_waves({even_waves(pnl_steps, live_.size()), book_step, valuation, std::bind_front(&PnlPart::add_step, this)},
              runner);
  }

  void finish(Totals& totals) {
    PnlByGreeks by_greeks(book_, rolled_->market);
    for (std::size_t i = 0; i < explained_.size(); ++i) {
      auto& [position, change, pnl, fault] = explained_[i];
      Row& row = *base_.rows[position];
      if (!fault.empty()) {
        leave_out(position, fault, base_, totals);
        continue;
      }
      pnl.changes.resize(1 + pnl_steps);
      pnl.changes.front() = change;
      const auto [theta, delta, gamma, vega, rho, rest] = by_greeks.of(book_.trades[position], row);
      for (const Figure& term : {theta, delta, gamma, vega, rho})
        change = less(change, pnl.changes.emplace_back(with_own_error(term)));
      pnl.changes.push_back(change);

      row.pnl = pnl.figures();
      for (const std::string& doubt : {doubt_about_advance(book_.spec->pnl->advance),
                                       doubt_about_passed_exercise(base_[position], rolled_->trades[i])}) {
        if (!doubt.empty()) row.warnings.push_back("in pnl, " + doubt);
      }
      totals.add_pnl(position, &pnl);
    }
  }

  static void leave_out(std::size_t trade, std::string_view cause, const BaseRun& base, Totals& totals) {
    base.rows[trade]->warnings.push_back(fmt::format("pnl is left out, since {}", cause));
    totals.add_pnl(trade, nullptr);
  }

 private:
  void add_step(std::size_t step, const Valuation& valuation) {
    for (std::size_t i = 0; i < live_.size(); ++i) {
      Explained& own = explained_[live_[i]];
      const BookedTrade& trade = valuation.book.trades[i];
      const Row row = make_row(trade, valuation.book.market, valuation.values[i]);
      if (own.fault.empty() && row.status == Status::error) own.fault = "on pnl.market " + row.faults.front().cause;
      if (!own.fault.empty()) continue;
      ValueChange so_far = change_between(base_[own.position], {trade, valuation.values[i], row});
      own.pnl.changes.push_back(less(so_far, own.so_far));
      own.so_far = std::move(so_far);
      own.pnl.paid = row.paid.value_or(0);
      if (step + 1 == pnl_steps)
        add_new_warnings(row.status == Status::expired ? trade.warnings : row.warnings, *base_.rows[own.position]);
    }
  }

  static void add_new_warnings(const std::vector<std::string>& later, Row& base) {
    const std::vector<std::string> known = base.warnings;
    for (const std::string& warning : later) {
      if (std::ranges::count(known, warning) == 0) base.warnings.push_back("on pnl.market, " + warning);
    }
  }

  const BaseRun& base_;
  const Book& book_;
  std::unique_ptr<Book> rolled_;
  std::vector<Explained> explained_;  // one for each of its trades
  std::vector<std::size_t> live_;     // those of them that are repriced
};

// Short of memory, it halves the trades until it has found those that do not fit.
void explain_part(const BaseRun& base, std::span<const std::size_t> trades, Runner& runner, Totals& totals) {
  try {
    return PnlPart(base, trades, runner).finish(totals);
  } catch (const AgreedOutOfMemory&) {
    if (trades.size() == 1) return PnlPart::leave_out(trades.front(), memory_fault, base, totals);
  }
  explain_part(base, trades.first(trades.size() / 2), runner, totals);
  explain_part(base, trades.subspan(trades.size() / 2), runner, totals);
}

}  // namespace

void explain_pnl(const BaseRun& base, Runner& runner, Totals& totals) {
  for (std::span<const std::size_t> left = base.sound; !left.empty();) {
    const std::size_t count = std::min(left.size(), most_explained);
    explain_part(base, left.first(count), runner, totals);
    left = left.subspan(count);
  }
}

}  // namespace lockstep
