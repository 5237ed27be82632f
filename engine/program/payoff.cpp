// The values of an event's columns, and the events that close a payoff.
#include "engine/program/payoff.hpp"

#include "models/hull_white/exposure.hpp"

namespace lockstep {

double Column::at(std::size_t occurrence, double start, double time, const Curve& rate) const {
  switch (kind) {
    case Kind::given:
    case Kind::market: return (*values)[occurrence];
    case Kind::time: return time;
    case Kind::interest: return rate.integral(start, time);
    case Kind::control_weight: return 0;
    case Kind::bond_exposure: return bond_exposure(reversion, max((*values)[occurrence] - time, 0.0));
    case Kind::discount: break;
  }
  const double paid = time_of_payment(values, occurrence, time);
  const bool ends_a_step = start < time;  // which is still to come, even if theta has moved it before today
  return is_past(paid) && !ends_a_step ? 0 : rate.discount(paid);
}

double Payoff::last_payment() const {
  double last = max(last_time(), settlement.times->front());
  for (const Event& event : events) {
    for (const Series times : event.payment_times) last = times != nullptr ? max(last, std::ranges::max(*times)) : last;
  }
  return last;
}

std::size_t Payoff::first_closing_event() const {
  const double end = last_time();
  const auto closes = [&](const Event& event) {
    return !event.continuous && event.first + 1 == event.times->size() && !is_before(event.times->back(), end);
  };
  return std::find_if_not(events.rbegin(), events.rend(), closes).base() - events.begin();
}

}  // namespace lockstep
