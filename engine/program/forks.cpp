// The choice of the comparison to turn, and the second run.
#include "engine/program/forks.hpp"

#include "engine/program/ending.hpp"

namespace lockstep {
namespace {

// The second run's states follow the first's, and these follow them.
enum ForkState : u32 {
  ended_state,       // whether the first run was over before the closing events
  share_state,       // of the second run in the value
  count_state,       // of the near ties so far
  turned_gap_state,  // the size of the difference that was turned
  first_site_state,  // the last difference at each site that repeats
};

// From 0 at a tie to 1 where smoothing ends.
Expr distance_at(Rewriting& event, const Site& site, const Operands& operands) {
  return abs(difference(event.op(site.instruction), operands)) * event.each(site.slopes);
}

class ClosestTie {
 public:
  ClosestTie(Rewriting& event, u32 first_state, Expr has_ended)
      : event_(event),
        first_state_(first_state),
        has_ended_(has_ended),
        held_(event.state(first_state + share_state)),
        share_(held_) {}

  void see(const Site& site, const Operands& operands) { share_ = max(share_at(site, operands), share_); }
  Expr is_here() const { return !has_ended_ && held_ < share_; }
  Expr turns(const Site& site, const Operands& operands) {
    return is_here() && equal(share_at(site, operands), share_);
  }
  Expr weight() const { return select(has_ended_, held_, share_); }
  void keep() { event_.recorder().store(first_state_ + share_state, weight()); }

 private:
  Expr share_at(const Site& site, const Operands& operands) {
    const Expr distance = distance_at(event_, site, operands);
    return 0 < distance && ramp(-distance) * (site.is_one_sided ? 2 : 1);
  }

  Rewriting& event_;
  u32 first_state_;
  Expr has_ended_, held_, share_;
};

// Reservoir sampling: the nth near tie takes the place of the one before with a chance of 1 / n. The share is linear in
// the distance, so its slope does not depend on that, and the distance's lower digits can serve as the random number.
// One level that is compared twice in an event, or again on later dates by a value that has not moved, is one tie.
class SampledTie {
 public:
  SampledTie(Rewriting& event, u32 first_state, Expr has_ended, u32& next_site_state)
      : event_(event),
        first_state_(first_state),
        next_site_state_(next_site_state),
        has_ended_(has_ended),
        share_(event.state(first_state + share_state)),
        count_(event.state(first_state + count_state)),
        turned_gap_(event.state(first_state + turned_gap_state)) {}

  void see(const Site& site, const Operands& operands) {
    const Expr gap = difference(event_.op(site.instruction), operands);
    const Expr distance = distance_at(event_, site, operands);
    Expr is_near = !has_ended_ && 0 < distance && distance < 1;
    if (site.repeats) {
      const u32 state = first_state_ + next_site_state_++;
      is_near = is_near && !equal(gap, event_.state(state));
      event_.recorder().store(state, gap);
    }
    const Expr is_new = is_near && !is_same(distance, last_);
    last_ = select(is_near, distance, last_);
    count_ += is_new;
    const Expr digits = 17.0 * count_ * distance;
    const Expr uniform = digits - (digits + rounding_shift - rounding_shift) + 0.5;
    const Expr is_taken = is_new && uniform * count_ <= 1;
    taken_ = select(is_taken, distance, taken_);
    share_ = select(is_taken, (1 - distance) * (site.is_one_sided ? 1 : 0.5), share_);
    turned_gap_ = select(is_taken, abs(gap), turned_gap_);
  }

  Expr is_here() const { return taken_ > 0; }

  Expr turns(const Site& site, const Operands& operands) {
    const Expr is_taken = is_same(distance_at(event_, site, operands), taken_);
    return site.repeats ? is_taken || equal(abs(difference(event_.op(site.instruction), operands)), turned_gap_)
                        : is_taken;
  }

  Expr weight() const { return count_ * share_; }

  void keep() {
    event_.recorder().store(first_state_ + share_state, share_);
    event_.recorder().store(first_state_ + count_state, count_);
    event_.recorder().store(first_state_ + turned_gap_state, turned_gap_);
  }

 private:
  static Expr is_same(Expr a, Expr b) { return abs(a - b) < 1e-6; }

  Rewriting& event_;
  u32 first_state_;
  u32& next_site_state_;
  Expr has_ended_, share_, count_, turned_gap_;
  Expr last_ = -1.0, taken_ = -1.0;  // distances in this event
};

template <class Tie>
void fork_event(Rewriting& event, const std::vector<Site>& sites, u32 states, Tie tie) {
  const std::vector<Expr> first = event.run([&](std::size_t i, const Operands& operands) {
    if (const Site* site = smoothed_site(sites, i)) tie.see(*site, operands);
    return std::optional<Expr>();
  });

  // A new choice starts the second run again from the first.
  std::vector<Expr> others;
  others.reserve(states);
  for (u32 state = 0; state < states; ++state)
    others.push_back(select(tie.is_here(), event.state(state), event.state(states + state)));
  const std::vector<Expr> second = event.run([&](std::size_t i, const Operands& operands) -> std::optional<Expr> {
    if (event.op(i) == Op::state) return others[event.which(i)];
    // A turned comparison may have guarded one of these, which is then mirrored.
    if (event.op(i) == Op::sqrt || event.op(i) == Op::log) return Expr::of(event.op(i), abs(operands[0]));
    const Site* site = smoothed_site(sites, i);
    if (site == nullptr) return std::nullopt;
    const Expr turns = tie.turns(*site, operands);
    if (event.op(i) == Op::select) return select(select(turns, 0, operands[0]), operands[1], operands[2]);
    const Expr truth = Expr::of(event.op(i), operands[0], operands[1]);
    return select(turns, !truth, truth);
  });
  event.each_store(second, [&](u32 state, Expr result) { others[state] = result; });

  std::optional<Expr> value = event.value(first);
  if (value) {
    const Expr gap = *event.value(second) - *value;
    value = *value + tie.weight() * (finite(gap) && gap);
  } else {
    for (u32 state = 0; state < states; ++state) event.recorder().store(states + state, others[state]);
    tie.keep();
  }
  event.finish(first, value);
}

// No tie matters once the first run is over, unless a small move could undo the ending itself.
Ending lasting_ending(const Payoff& payoff) {
  Ending ending = find_ending(std::array{&payoff});
  const std::vector<std::vector<bool>> moving = moving_instructions(payoff);
  for (std::size_t which = 0; which < payoff.events.size(); ++which) {
    for (std::size_t i = 0; i < moving[which].size(); ++i) {
      const auto range =
          std::ranges::find(ending, payoff.events[which].code->instructions[i].stores, &StateRange::state);
      if (moving[which][i] && range != ending.end() && range->low != range->high) return {};
    }
  }
  return ending;
}

}  // namespace

Payoff forked(const Payoff& payoff, const Sites& sites, Fork fork, Pool& pool) {
  if (!changes(payoff, sites)) return payoff;
  Payoff result = payoff;
  const auto count = static_cast<u32>(payoff.states->size());
  u32 own_states = fork == Fork::closest ? share_state + 1 : first_site_state;
  const Ending ending = lasting_ending(payoff);
  const std::size_t closing = payoff.first_closing_event();
  for (std::size_t which = 0; which < sites.size(); ++which) {
    Rewriting event(event_of(result, which), pool);
    Expr has_ended = 0;
    if (!ending.empty()) {
      has_ended = which <= closing ? is_over(ending, event) : event.state(2 * count + ended_state);
      if (which == closing && which < payoff.events.size()) event.recorder().store(2 * count + ended_state, has_ended);
    }
    if (fork == Fork::closest) fork_event(event, sites[which], count, ClosestTie(event, 2 * count, has_ended));
    if (fork == Fork::sampled)
      fork_event(event, sites[which], count, SampledTie(event, 2 * count, has_ended, own_states));
  }
  std::vector<double> states = *payoff.states;
  states.insert(states.end(), payoff.states->begin(), payoff.states->end());
  states.resize(2 * count + own_states);
  if (fork == Fork::sampled) states[2 * count + turned_gap_state] = -1;
  result.states = pool.keep(std::move(states));
  return result;
}

}  // namespace lockstep
