// Reads one path's steps, payments and decisions from its trace.
#include "engine/analyses/explain.hpp"

#include <utility>

#include "engine/analyses/replayed_trade.hpp"
#include "engine/analyses/rows.hpp"
#include "engine/cpu/trace.hpp"
#include "engine/exercise/boundary.hpp"

namespace lockstep {
namespace {

// The instructions of each payment's amount, discount factor and any total, after those that are there.
void ask_for_payments(const Code& code, std::vector<u32>& wanted) {
  for (const Code::Payment& payment : code.payments) {
    wanted.insert(wanted.end(), {payment.amount, payment.discount});
    if (payment.is_offer()) wanted.push_back(payment.total);
  }
}

class Replay {
 public:
  Replay(const ReplayedTrade& trade, const MarketData& market, Explanation& out)
      : trade_(trade), market_(market), out_(out) {}

  void pay(double time, double amount, double discount) {
    if (amount == 0 || is_past(time) || has_ended_) return;
    out_.cash_flows.push_back({.time = time,
                               .date = market_.clock.date(time),
                               .amount = trade_.booked().quantity * amount,
                               .discount = discount});
  }

  void walk(const Stages& stages, Progress& progress) {
    const Payoff& payoff = trade_.payoff();
    const Code& settlement = *payoff.settlement.code;
    TraceRequest request = trade_.request_for_steps();
    for (const Event& event : payoff.events)
      ask_for_payments(*event.code, request.events.emplace_back(event.code->outputs));
    const std::size_t first_payment = request.settlement.size();
    ask_for_payments(settlement, request.settlement);
    if (settlement.fault != Instruction::none) request.settlement.push_back(settlement.fault);
    path_ = trace(trade_.batch(), {out_.path, 1}, request, stages, progress);

    const Rule* rule = trade_.rule();
    if (rule != nullptr) {
      const ExerciseRight& right = *trade_.booked().payoff.right;
      offers_ = right.today;
      decide(0, rule->continuation_today.value_or(unset),
             rule->exercises_today ? exercised_value(right, *rule) : unset);
    }
    add_steps();
    if (rule != nullptr && rule->boundary() != nullptr) add_continuations(stages);
    add_payments(payoff.settlement, 0, payoff.settlement.times->front(), path_.settlement, first_payment);

    out_.weight = trade_.weight(path_, 0);
    out_.value = trade_.value(path_, 0);
    if (!is_finite(out_.value)) {
      const double fault =
          settlement.fault != Instruction::none ? path_.settlement.at(0, request.settlement.size() - 1)[0] : 0;
      out_.status = Status::error;
      out_.faults = {trade_.booked().fault("on this path, " + payoff.cause(fault))};
    } else if (settlement.control != Instruction::none && (rule == nullptr || !rule->exercises_today)) {
      out_.control_adjustment = trade_.controlled_value(path_, 0) - out_.value;
    }
  }

 private:
  // With what their events do.
  void add_steps() {
    const Batch& batch = trade_.batch();
    std::vector<std::size_t> occurrences(path_.events.size());
    for (u32 step = 0; step < batch.steps(); ++step) {
      Explanation::Step& added = out_.steps.emplace_back();
      added.time = batch.times[step];
      added.date = market_.clock.date(added.time);
      for (u32 k = 0; k < batch.step_draws; ++k) added.draws.push_back(path_.draws.at(step, k)[0]);
      added.prices.resize(trade_.priced_assets());
      added.level = trade_.read_step(path_, 0, step, added.prices.data());
      for (u32 rate = 0; rate < batch.layout.rates; ++rate)
        added.discounts.push_back(trade_.discount(path_, 0, step, rate));

      for (std::size_t which = 0; which < occurrences.size(); ++which) {
        if (!batch.is_due(batch.events[which], step)) continue;
        const Event& event = trade_.payoff().events[which];
        const TraceTable& results = path_.events[which].results;
        const std::size_t occurrence = occurrences[which]++;
        add_payments(event, occurrence, added.time, results, event.code->outputs.size());
        if (!event.code->outputs.empty()) add_decisions(results, occurrence, step);
      }
    }
  }

  // Occurrences count from the first after today.
  void add_payments(const Event& event, std::size_t occurrence, double time, const TraceTable& results,
                    std::size_t column) {
    const auto next = [&] { return results.at(occurrence, column++)[0]; };
    for (std::size_t i = 0; i < event.code->payments.size(); ++i) {
      const Code::Payment& payment = event.code->payments[i];
      const TimedValue paid = {time_of_payment(event.payment_times[i], event.first + occurrence, time), next()};
      const double discount = next();
      if (payment.is_offer()) offers_.push_back({payment.party, time, next(), paid, discount, out_.cash_flows.size()});
      if (!payment.is_offer()) pay(paid.time, paid.value, discount);
    }
  }

  void add_decisions(const TraceTable& results, std::size_t date, u32 step) {
    const auto output = [&](RuledTrade::Output which) { return results.at(date, which)[0]; };
    const bool is_weighed = output(RuledTrade::is_open) != 0 && step + 1 < trade_.batch().steps();
    if (is_weighed && !has_ended_)
      weighed_.push_back({.decision = out_.decisions.size(), .date = date, .discount = offers_.front().discount});
    const u32 last_state = trade_.batch().layout.assets.front().shape.states() - 1;
    visited_.push_back({path_.assets.at(step, 0)[0], path_.assets.at(step, last_state)[0]});
    decide(trade_.batch().times[step], is_weighed ? output(RuledTrade::holding) : unset,
           output(RuledTrade::wants) != 0 ? output(RuledTrade::stopped_value) : unset);
  }

  // A boundary does not keep them, so its lattice is solved again.
  void add_continuations(const Stages& stages) {
    const std::vector<double> values = continuations_along(visited_, trade_.booked(), market_, stages);
    for (const auto& [decision, date, discount] : weighed_)
      out_.decisions[decision].continuation = values[date] / discount;
  }

  // On the offers since the last decisions. These are the trade's values if it is held, and if the rule ends it here.
  void decide(double time, double holding, double ended) {
    const std::vector<Offer> offers = std::exchange(offers_, {});
    for (std::size_t i = 0; i < offers.size() && !has_ended_; ++i) {
      const auto& [party, date, total, payment, discount, payments_before] = offers[i];
      if (!is_finite(total)) continue;
      const double declined =
          payment.value + (value_with(std::span(offers).subspan(i + 1), holding) - total) / discount;
      out_.decisions.push_back({.time = time,
                                .date = market_.clock.date(time),
                                .intrinsic = payment.value,
                                .continuation = is_finite(declined) ? std::optional(declined) : std::nullopt,
                                .exercised = total == ended,
                                .party = party});
      if (total != ended) continue;
      out_.cash_flows.resize(payments_before);
      pay(payment.time, payment.value, discount);
      has_ended_ = true;
    }
  }

  // A date on which exercise could pay.
  struct Weighed {
    std::size_t decision, date;
    double discount;
  };

  const ReplayedTrade& trade_;
  const MarketData& market_;
  Explanation& out_;
  Trace path_;
  std::vector<Pair<double>> visited_;  // the first asset's log return and variance on each exercise date
  std::vector<Weighed> weighed_;
  std::vector<Offer> offers_;  // that await a decision
  bool has_ended_ = false;
};

}  // namespace

Explanation explain_path(const Book& book, const std::optional<std::string>& id, u64 path, Processors& processors) {
  ReplayedTrade trade(book, id);
  const Payoff& payoff = trade.booked().payoff;
  const Row row = start_row(trade.booked());
  Explanation out = {.id = row.id, .path = path, .status = row.status, .faults = row.faults, .value = row.price};
  if (row.status != Status::ok) return out;
  trade.check_path(path);
  out.assets = trade.asset_names();
  out.random_rates = trade.random_rates();
  out.currency = trade.booked().reporting.currency;
  out.reporting_currency = book.reporting_currency();
  out.fx_rate = trade.booked().reporting.fx_rate();
  Replay replay(trade, book.market, out);
  const Curve discounting = trade.booked().measure.discounting(book.market);
  for (const auto [time, amount] : payoff.owed) replay.pay(time, amount, discounting.discount(time));
  if (payoff.status == Payoff::Status::simulated) {
    Progress unwatched;
    trade.plan(processors, unwatched);
    replay.walk(processors.stages(), unwatched);
  }
  std::stable_sort(out.cash_flows.begin(), out.cash_flows.end(),
                   [](const auto& a, const auto& b) { return a.time < b.time; });
  return out;
}

}  // namespace lockstep
