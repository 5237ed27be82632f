// What pricing a job gives.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lockstep/errors.hpp"
#include "lockstep/risk.hpp"
#include "lockstep/time.hpp"

namespace lockstep {

inline constexpr int format_version = 1;

// Releases with the same number give the same bits for the same job.
inline constexpr int numerics_version = 8;

enum class Status { ok, expired, error };

std::string_view to_string(Status status);

// An estimate.
struct Figure {
  double value = 0;
  double std_error = 0;
};

// Of an option's exercise or a note's call on one date.
struct Chance {
  double time = 0;
  std::optional<Date> date = {};
  double probability = 0;
};

struct Sensitivity {
  Greek greek = Greek::delta;
  std::string input;  // an asset or a currency, it and an expiry or another asset after a comma, or a place in the job
  double value = 0;
  double std_error = 0;
  double spots = 1;            // the product of those that it is taken by
  std::string_view unit = {};  // in desk units, like "per_bp"; empty for a plain derivative
};

// The change in value up to the later market of a job's `pnl`, with what is paid on the way.
struct Pnl {
  struct Steps {
    Figure time, spot, fx, vol, rate, other;
  };
  struct ByGreeks {
    Figure theta, delta, gamma, vega, rho, unexplained;
  };

  Figure change = {};
  Steps steps = {};         // by repricing after each in turn; they sum to the change
  ByGreeks by_greeks = {};  // as do these
  double paid = 0;
};

struct Row {
  std::string id;
  std::string scenario = "base";
  Status status = Status::ok;
  double price = 0;  // of the trade's whole quantity, in the reporting currency
  double std_error = 0;
  std::uint64_t paths = 0;
  std::vector<std::string> warnings = {};
  std::vector<Fault> faults = {};  // why the status is `error`
  std::uint64_t replicates = 0;    // if the error was taken across those, and not across paths
  std::optional<Figure> upper_bound = {};
  std::vector<Chance> exercise = {};
  std::vector<Sensitivity> greeks = {};
  std::optional<Figure> change = {};       // in a scenario, from the base row
  std::optional<Figure> step_bias = {};    // the price, less that at half the time step
  std::optional<Figure> lower_bound = {};  // for an issuer's right; `upper_bound` is then the price
  std::optional<Figure> solved = {};       // the term that gives the wanted price
  std::string currency = {};               // of its payments, where the market names one
  std::optional<double> local_price = {};  // in that; its error is the same share of it as the price's
  std::optional<double> paid = {};         // on the way to a scenario's later time; `change` includes it
  std::shared_ptr<const Tags> tags = {};   // null if it has none
  std::shared_ptr<const Pnl> pnl = {};     // of a base row
  bool lacks_greeks = false;               // one has been left out, and a warning says why

  // Half the width of the 95% interval, by Student's t where the error comes from replicates.
  double margin() const;
};

// Losses are positive.
struct VarLevel {
  double confidence = 0;
  Figure var = {};
  Figure es = {};             // the expected shortfall
  std::string scenario = {};  // whose loss is the VaR
};

// The sum of the rows of one scenario: over the whole book, or over the trades that have one value of a tag. The errors
// of its value and its Greeks are the sums of the rows', and so upper bounds.
struct Total {
  std::string tag = {}, tag_value = {};  // empty for the whole book
  std::string scenario = "base";
  std::uint64_t trades = 0;
  std::uint64_t failed = 0;          // of those, which every sum lacks
  std::uint64_t lacking_greeks = 0;  // of the others, those with a Greek that was left out
  std::uint64_t lacking_pnl = 0;     // likewise
  Figure value = {};
  std::optional<Figure> change = {};
  std::optional<double> paid = {};
  std::vector<Sensitivity> greeks = {};
  std::shared_ptr<const Pnl> pnl = {};
  std::vector<VarLevel> var = {};  // of a base total, unless one of its rows has failed in any scenario
};

// Of the whole book.
struct ValueAtRisk {
  std::vector<std::string> scenarios = {};
  std::vector<Figure> changes = {};  // one for each of those
  std::vector<VarLevel> levels = {};
  std::vector<Fault> faults = {};          // of the first rows that failed; with any, it has no changes or levels
  std::vector<std::string> warnings = {};  // its own, and the first of any rows that the results leave out
};

// Of a netting set on one date, after collateral.
struct ExposurePoint {
  double time = 0;
  std::optional<Date> date = {};
  Figure ee = {}, ene = {};  // the means of what the counterparty owes, and of what it is owed
  Figure discounted_ee = {}, discounted_ene = {};
  std::vector<Figure> pfe = {};  // at each quantile
};

// By how much a regression is likely to miss a trade's value on a path, on the date on which that is most.
struct ValueFit {
  double error = 0;  // a root mean square
  double share = 0;  // of the largest such mean of the value itself
  double time = 0;
};

struct NettedTrade {
  std::string id;
  Figure cva = {};                   // its share; those of a set sum to the set's
  std::optional<ValueFit> fit = {};  // unless formulas value it
};

// Of one netting set, in the reporting currency.
struct Exposure {
  std::string id;
  Status status = Status::ok;
  Figure value = {};  // the sum of its rows, with the sum of their errors
  Figure cva = {}, dva = {}, eepe = {};
  std::uint64_t paths = 0;
  std::vector<double> quantiles = {};
  std::vector<ExposurePoint> profile = {};
  std::vector<Sensitivity> greeks = {};  // of the CVA
  std::vector<NettedTrade> trades = {};
  std::vector<std::string> warnings = {};
  std::vector<Fault> faults = {};  // why the status is `error`
};

enum class Units { plain, desk };

// The only part of the results that depends on the machine.
struct Run {
  std::string device;  // "cpu", "cuda:N", or several joined by "+"
  std::string simd;
  int threads = 0;
  double seconds = 0;
  int ranks = 1;                 // the rest describes this rank alone
  int gpu_ranks = 0;             // of a cluster's ranks, those that used a GPU
  std::string gpu_failure = {};  // why a GPU was left out, or left some of its work undone
  std::string notice = {};       // which sums of an earlier release's checkpoint were run again
};

std::string to_string(const Run& run);  // where it ran, like "cpu (avx2, 8 threads)"

struct Results {
  std::vector<Row> rows;    // in the job's order, each trade's base row first
  std::string digest = {};  // SHA-256 of the rows' ids and numbers, in hexadecimal
  Run run = {};
  std::string reporting_currency = {};  // where the market names one
  std::vector<Total> totals = {};       // the book's and then each tag's, by name; each has its base first
  std::optional<ValueAtRisk> var = {};
  Units units = Units::plain;  // of the Greeks
  std::vector<Exposure> netting_sets = {};
};

// With cash delta, gamma for a move of 1%, vega for a point, rho for a basis point and theta for a day. The digest
// stays.
Results in_desk_units(Results results);

struct ReportOptions {
  std::string title = {};      // the name of the job's file, if empty
  bool shows_job_text = true;  // if not, the page has only each file's name, size and hash
  Units units = Units::plain;  // of the results, and of the page's tables of Greeks
};

struct Report {
  Results results;
  std::string html;  // one page that needs no other file; see docs/report.md
};

}  // namespace lockstep
