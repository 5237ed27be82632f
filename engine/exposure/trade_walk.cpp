// All that happens at one time is one call, so a payment can depend on a decision that comes after it.
#include "engine/exposure/trade_walk.hpp"

#include "models/common/merge_times.hpp"

namespace lockstep {
namespace {

// A call or a put lists its offers only where it is watched.
std::unique_ptr<const RuledTrade> with_rule(BookedTrade trade, const Rule* rule, const MarketData& market) {
  if (!trade.payoff.right) return nullptr;
  trade.sampling.control_variate = false;
  const auto purpose = trade.payoff.is_vanilla_right() ? RuledTrade::Purpose::watch : RuledTrade::Purpose::price;
  return std::make_unique<const RuledTrade>(trade, market, *rule, purpose);
}

// Turns the states that are read after a code into those that are read before it.
void step_back_through(const Code& code, std::vector<bool>& is_live) {
  std::vector<bool> is_needed(code.instructions.size());
  for (std::size_t i = 0; i < is_needed.size(); ++i) {
    if (const u32 state = code.instructions[i].stores; state != Instruction::none) {
      is_needed[i] = is_live[state];
      is_live[state] = false;
    }
  }
  for (std::size_t i = is_needed.size(); i-- > 0;) {
    const auto& [op, operands, stores] = code.instructions[i];
    for (int k = 0; is_needed[i] && k < operand_count(op); ++k) is_needed[operands[k]] = true;
    if (is_needed[i] && op == Op::state) is_live[operands[0]] = true;
  }
}

}  // namespace

u32 HeldStates::take(double from, double until) {
  const auto free = std::ranges::find_if(busy_until_, [&](double busy) { return is_before(busy, from); });
  const auto index = static_cast<u32>(free - busy_until_.begin());
  (free != busy_until_.end() ? *free : busy_until_.emplace_back()) = until;
  return first_ + index;
}

void TimedProgram::add(PathPoint& now) {
  const auto place = std::ranges::upper_bound(times, now.time()) - times.begin();
  program.calls.insert(program.calls.begin() + place, now.finish(program));
  times.insert(times.begin() + place, now.time());
}

PanelProgram TimedProgram::without_calls() const {
  return {
      .calls = {}, .codes = program.codes, .numbers = program.numbers, .rows = program.rows, .states = program.states};
}

void TimedProgram::interleave(PanelProgram& whole, std::span<const double> stops,
                              const std::function<void(std::size_t)>& write) const {
  for (std::size_t stop = 0, next = 0; stop < stops.size(); ++stop) {
    while (next < times.size() && !is_before(stops[stop], times[next])) whole.calls.push_back(program.calls[next++]);
    write(stop);
  }
}

TradeWalk::TradeWalk(const BookedTrade& trade, const Rule* rule, const SetContext& set, TimedProgram& calls)
    : trade_(trade),
      set_(set),
      ruled_(with_rule(trade, rule, set.market)),
      discounting_(trade.measure.discounting(set.market)),
      held_(final_log_density() + 1) {
  PathPoint today(set, 0);
  for (u32 state = 0; state < finally_fixed(); ++state) today[state] = state < fixed() ? (*payoff().states)[state] : 0;
  calls.add(today);
  for (const Event& event : payoff().events) next_occurrences_.push_back(event.first);
  double start = 0;
  for (const double time : step_times()) {
    PathPoint now(set, time);
    take_step(std::exchange(start, time), now);
    calls.add(now);
  }
}

std::optional<u32> TradeWalk::stop() const {
  if (!ruled_) return std::nullopt;
  return ruled_->vanilla != nullptr ? payoff().outcome->state : ruled_->right.stop;
}

std::vector<double> TradeWalk::step_times() const {
  std::vector<double> times = {payoff().last_time()};
  for (const Event& event : payoff().events)
    merge_before_end(times, event.continuous ? set_.paths.steps() : std::span(*event.times).subspan(event.first));
  return times;
}

bool TradeWalk::is_valued_between(double start, double end) const {
  const std::vector<double>& valuations = set_.joint.valuations;
  const auto next = std::ranges::partition_point(valuations, [&](double time) { return is_before(time, start); });
  return next != valuations.end() && !is_before(end, *next);
}

std::vector<Expr> TradeWalk::run_event(const Event& event, std::size_t occurrence, double start, PathPoint& now,
                                       std::vector<Made>& made) const {
  const double time = event.continuous ? now.time() : (*event.times)[occurrence];
  const std::vector<Instruction>& instructions = event.code->instructions;
  const auto input = [&](std::size_t position, const Operands& /*operands*/) -> std::optional<Expr> {
    const Op op = instructions[position].op;
    const u32 which = instructions[position].operands[0];
    if (op <= Op::constant || operand_count(op) > 0) return std::nullopt;
    if (op == Op::state) return now[which];
    if (op == Op::column) return event.columns[which].at(occurrence, min(start, time), time, discounting_);
    if (op == Op::draw) return now.draw({Reading::Kind::draw, trade_.payoff.assets, which});
    return now.input(op, trade_.payoff.assets[ModelState::of(which).asset], ModelState::of(which).index);
  };
  std::vector<Expr> results = replay(event, now.recorder(), input);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (instructions[i].stores != Instruction::none) now[instructions[i].stores] = results[i];
  }
  for (std::size_t i = 0; i < event.code->payments.size(); ++i) {
    const Code::Payment& payment = event.code->payments[i];
    // What is paid at a touch has been paid within the step.
    const double paid = time_of_payment(event.payment_times[i], occurrence, event.continuous ? start : time);
    made.push_back({results[payment.amount], results[payment.discount], paid,
                    payment.is_offer() ? std::optional(results[payment.total]) : std::nullopt});
  }
  return results;
}

void TradeWalk::take_step(double start, PathPoint& now) {
  const Expr was_running = stop() ? !now[*stop()] : 1;
  std::vector<Made> made;
  for (std::size_t i = 0; i < payoff().events.size(); ++i) {
    const Event& event = payoff().events[i];
    std::size_t& next = next_occurrences_[i];
    if (event.continuous) run_event(event, next, start, now, made);
    while (!event.continuous && next < event.times->size() && !is_before(now.time(), (*event.times)[next]))
      run_event(event, next++, start, now, made);
  }
  // The first offer with the total at which the trade has stopped is the one that was taken, and nothing follows it.
  Expr goes_on = was_running;
  for (const Made& one : made) {
    if (!one.total) {
      fix(one, goes_on, now);
    } else if (ruled_) {
      const Expr is_this = ruled_->vanilla != nullptr ? 1 : equal(*one.total, now[ruled_->right.stopped_value]);
      const Expr is_taken = goes_on && now[*stop()] && is_this;
      fix(one, is_taken, now);
      goes_on = select(is_taken, 0, goes_on);
    }
  }
  const bool is_last = !is_before(now.time(), payoff().last_time());
  if (is_last || is_valued_between(now.time(), now.time())) draw_touches(now);
  if (is_last) settle(now);
}

// A chance would give the right means, and the wrong quantiles.
void TradeWalk::draw_touches(PathPoint& now) const {
  for (const u32 state : payoff().survivals)
    now[state] = normal_cdf(now.draw({Reading::Kind::draw, trade_.payoff.assets, Reading::touch})) < now[state] ||
                 equal(now[state], 1);
}

void TradeWalk::settle(PathPoint& now) {
  const Event& settlement = payoff().settlement;
  std::vector<Made> made;
  const std::vector<Expr> results = run_event(settlement, 0, infinity(), now, made);
  for (const Made& one : made) fix(one, stop() ? !now[*stop()] : 1, now);
  if (settlement.code->fault != Instruction::none)
    now[fixed()] = select(results[settlement.code->fault], not_a_number(), now[fixed()]);
}

void TradeWalk::fix(const Made& made, Expr counts, PathPoint& now) {
  const Expr amount = counts && made.amount;
  if (amount.number() == 0.0) return;
  now[fixed()] += counts && made.amount * made.discount;
  if (trade_.replication->legs == Replication::Legs::entered) {
    first_entry_ = min(first_entry_, now.time());
    now[entered()] = select(made.total ? counts : amount, now.time(), now[entered()]);
  } else if (is_valued_between(now.time(), made.payment) && !is_before(made.payment, now.time())) {
    const auto [found, is_new] = waiting_for_.try_emplace(made.payment);
    if (is_new) waiting_.push_back({now.time(), made.payment, found->second = held_.take(now.time(), made.payment)});
    now[found->second] = is_new ? amount : now[found->second] + amount;
  }
}

std::vector<std::vector<u32>> TradeWalk::live_states(const TimedProgram& calls) const {
  std::vector<bool> is_own(fixed(), true);  // not one with which its right is judged
  if (ruled_ && ruled_->vanilla == nullptr) {
    const ExerciseRight& right = ruled_->right;
    for (const std::optional<u32>& state :
         {right.least, right.most, right.fault, {right.paid}, {right.stopped_value}}) {
      if (state) is_own[*state] = false;
    }
  }
  if (stop()) is_own[*stop()] = false;
  const std::vector<double>& valuations = set_.joint.valuations;
  std::vector<std::vector<u32>> states(std::ranges::lower_bound(valuations, payoff().last_time() - time_tolerance) -
                                       valuations.begin());
  std::vector<bool> is_live(calls.program.states);
  is_live[fixed()] = true;
  for (std::size_t valuation = states.size(), call = calls.times.size(); valuation-- > 0;) {
    while (is_before(valuations[valuation], calls.times[call - 1]))
      step_back_through(calls.program.code_of(calls.program.calls[--call]), is_live);
    for (u32 state = 0; state < fixed(); ++state) {
      if (is_live[state] && is_own[state]) states[valuation].push_back(state);
    }
  }
  return states;
}

}  // namespace lockstep
