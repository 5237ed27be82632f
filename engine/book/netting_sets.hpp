// A job's `exposure`, checked and with its times in years.
#pragma once

#include "engine/trade/booked_trade.hpp"

namespace lockstep {

inline constexpr std::array cva_greeks = {Greek::delta, Greek::vega, Greek::rho, Greek::hazard};

struct CreditCurve {
  Curve hazard = Curve();
  double loss = 0;  // given a default, as a share of what is owed

  // From a default between two times.
  double expected_loss(double start, double end) const {
    return loss * (hazard.discount(start) - hazard.discount(end));
  }
};

struct MarginTerms {
  double threshold, own_threshold;
  double period;
};

struct BookedSet {
  std::string id;
  Location location = {};
  CreditCurve counterparty = {};
  std::optional<MarginTerms> margin = {};
  std::vector<std::size_t> trades = {};  // positions in the job
  std::vector<Fault> faults = {};        // of its own; it fails with any of its trades too
  std::vector<std::string> warnings = {};

  std::string place() const { return "exposure.netting_sets." + id; }
  Fault fault(std::string cause) const { return {place(), std::move(cause), location}; }
  // Checks that were written for a trade name keys that a set lacks.
  std::vector<Fault> faults_from(const Faults& found) const {
    std::vector<Fault> own;
    for (const Fault& one : found.list()) own.push_back(fault(one.cause));
    return own;
  }
};

struct ExposureTerms {
  std::vector<double> times;  // in order, from today on
  CreditCurve own;
  Sampling sampling;  // of whole tiles
  u32 currency;       // of the results, whose bank account is the numeraire
  std::vector<BookedSet> sets;
};

struct Book;

// The book has its market, and `job` is the place of the whole job. The sets have their trades, and no faults yet.
ExposureTerms check_exposure(const Book& book, const Place& job);

}  // namespace lockstep
