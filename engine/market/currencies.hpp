// A market's currencies, and the tree of pairs that joins them. Only the passing of time changes these.
#pragma once

#include "engine/market/curves.hpp"

namespace lockstep {

// One pair on the way from a currency to another.
struct FxLeg {
  u32 pair;         // its position in the market
  bool is_inverse;  // the way runs from its quote currency to its base

  double power() const { return is_inverse ? -1 : 1; }
};

struct CurrencyData {
  static constexpr const char* unnamed_rate = "rate_model";

  std::string name;   // empty in a market that names none
  std::string place;  // of its keys in the job
  Clock clock;        // with its holidays
  std::vector<TimedValue> fixings = {};
  bool has_random_rate = false;
  std::vector<std::string> unit_slips = {};

  std::string rate_name() const { return name.empty() ? unnamed_rate : name; }
  std::optional<double> fixing(double time) const { return value_on(fixings, time); }
};

// The market's own comes first, and the others in order of name.
class Currencies {
 public:
  void add(CurrencyData currency);

  u32 size() const { return static_cast<u32>(all_.size()); }
  const CurrencyData& operator[](u32 currency) const { return all_[currency]; }
  CurrencyData& operator[](u32 currency) { return all_[currency]; }

  std::optional<u32> find(std::string_view name) const;
  std::string unknown(std::string_view name) const;                          // the cause of a fault
  std::optional<u32> find(std::string_view name, const Place& place) const;  // reports that

  // They must have no route yet.
  void join(u32 base, u32 quote, u32 pair);

  // The pairs whose product is the price of one `from` in `to`, if there are any.
  std::optional<std::vector<FxLeg>> route(u32 from, u32 to) const;
  std::string no_route(u32 from, u32 to) const;  // the cause of a fault

 private:
  struct Neighbour {
    u32 currency;
    FxLeg leg;  // to it
  };

  bool extend_route(u32 from, u32 before, u32 to, std::vector<FxLeg>& legs) const;

  std::vector<CurrencyData> all_;
  std::vector<std::vector<Neighbour>> neighbours_;
};

}  // namespace lockstep
