// A right to end a trade early: the holder's, the issuer's, or both. engine/exercise finds when to use it.
//
// The payoff's events run as if nobody ever did. They only note each *offer*: what the whole trade would be worth if a
// party ended it there. Any run of offers comes to two bounds on the trade's value, which two states hold.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lockstep/instruments.hpp"
#include "models/common/times.hpp"
#include "numerics/lane.hpp"

namespace lockstep {

// Equal series and equal codes are stored once (see Pool), so that comparing pointers compares contents.
using Series = const std::vector<double>*;

// 1 for the holder, who wants the value high, and -1 for the issuer.
inline double sign(Party party) { return party == Party::holder ? 1 : -1; }

// The total of an offer that is not open, which its party would never take.
inline double closed_offer(Party party) { return -sign(party) * infinity(); }

// One that is made on a single path, or today.
struct Offer {
  Party party;
  double date;
  double total;  // the present value of the payments before it, and of its own
  TimedValue payment;
  double discount;
  std::size_t payments_before;  // in the list that it is kept beside
};

// A trade that is nothing but a call or a put, which may have a lattice, a hedge and a control.
struct VanillaOption {
  Option option;
  double strike;
  double size;      // how many of them
  Series payments;  // the time of payment for each of the right's dates
};

struct ExerciseRight {
  // These are states. The first is what the holder can secure, and the second what the issuer can get away with.
  std::optional<u32> least = {}, most = {};
  u32 paid;           // the present value of what has been paid
  u32 stop;           // 0, until a rule sets the number from 1 of the date
  u32 stopped_value;  // likewise
  std::optional<u32> fault = {};

  Series dates = nullptr;         // with an offer, after today
  std::vector<Offer> today = {};  // in order, beside Payoff::owed; they may be closed
  std::optional<VanillaOption> vanilla = {};

  bool is_two_sided() const { return least && most; }
  Party party() const { return least ? Party::holder : Party::issuer; }  // with both, the holder
  const std::optional<u32>& bound_of(Party side) const { return side == Party::holder ? least : most; }

  bool includes_today() const;
  double value_today(double holding) const;  // given what the trade is worth if nobody ends it today
};

// The value of a trade with these offers, which is worth `holding` if all are declined.
double value_with(std::span<const Offer> offers, double holding);

// The first that has this total, if any.
std::optional<std::size_t> offer_worth(std::span<const Offer> offers, double total);

}  // namespace lockstep
