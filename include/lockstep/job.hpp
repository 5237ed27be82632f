// A job: a market, trades on it, and how to simulate them.
#pragma once

#include <filesystem>
#include <memory>

#include "lockstep/errors.hpp"
#include "lockstep/instruments.hpp"
#include "lockstep/market.hpp"
#include "lockstep/risk.hpp"

namespace lockstep {

enum class Generator { mrg32k3a, mt19937, mt2203, philox, sobol };
enum class Precision { double_precision, single_precision };

// A key that a trade leaves out comes from its job, and one that the job leaves out has the default in its comment.
struct Simulation {
  std::optional<std::uint64_t> paths = {};           // 2^20; with a tolerance it is the cap, 2^32
  std::optional<std::uint64_t> seed = {};            // 0
  std::optional<Generator> generator = {};           // mrg32k3a
  std::optional<std::uint64_t> steps_per_year = {};  // 252
  std::optional<bool> antithetic = {};               // false
  std::optional<bool> control_variate = {};          // false
  std::optional<std::uint64_t> replicates = {};      // 64; only Sobol's points have them
  std::optional<double> tolerance = {};              // none
  std::optional<std::uint64_t> training_paths = {};  // 2^17
  std::optional<bool> upper_bound = {};              // false
  std::optional<Precision> precision = {};           // double
  std::optional<bool> step_bias = {};                // false
};

struct Basket {
  std::map<std::string, double> weights = {};  // a negative one makes a spread
};

struct BestOf {
  std::vector<std::string> assets = {};
};

struct WorstOf {
  std::vector<std::string> assets = {};
};

// A string is the name of one asset. A pair may be any inverse or cross of the market's.
using Underlying = std::variant<std::string, Basket, BestOf, WorstOf, CurrencyPair>;

// What each price is first divided by: one number for all assets, or one for each.
using Initial = ByAsset;

// Finds the value of one of a trade's terms at which it has this price.
struct Solve {
  std::string key = {};  // like "coupon" or "knock_in.level", or a script's parameter
  double price = unset;  // of the trade's whole quantity
};

// How a trade reads a price that is not in its own currency: as the same number, or converted on that day.
enum class Conversion { quanto, composite };

struct Trade {
  std::optional<std::string> id = {};  // its position from 1, if not given
  Terms terms = {};
  std::optional<Underlying> underlying = {};  // may be left out where the market has one asset
  double quantity = 1;
  Simulation simulation = {};
  std::optional<Initial> initial = {};
  std::optional<Solve> solve = {};
  std::optional<std::string> currency = {};  // of its payments; that of its assets, if not given
  std::optional<Conversion> conversion = {};
  std::optional<TermStructure> funding_spread = {};  // added to the rate, for discounting alone
  Tags tags = {};
  std::optional<std::string> netting_set = {};
};

// See docs/exposure.md.
struct ExposureRequest {
  Schedule times = {};
  std::vector<NettingSet> netting_sets = {};
  std::vector<double> quantiles = {0.95};
  std::optional<Credit> own = {};  // without it, DVA is 0
  std::vector<Greek> greeks = {};  // of each CVA: delta, vega, rho or hazard
  Simulation simulation = {};
  PaymentsOnDate payments_on_date = PaymentsOnDate::count;
};

struct JobSpec {
  std::optional<Date> valuation_date = {};
  Market market = {};
  Simulation simulation = {};
  std::vector<Trade> instruments = {};
  std::vector<Greek> greeks = {};
  std::vector<Scenario> scenarios = {};
  std::optional<std::string> reporting_currency = {};  // the market's, if not given
  bool scenario_greeks = true;                         // whether the rows of scenarios have Greeks too
  std::optional<VarRequest> var = {};
  std::optional<PnlRequest> pnl = {};
  std::optional<ExposureRequest> exposure = {};
};

struct Book;

// A validated job. It never changes, and copies share it.
class Job {
 public:
  // Throws JobError for a fault outside the instruments. A faulty instrument is kept, and fails only its own row.
  explicit Job(const JobSpec& spec);

  std::size_t size() const;                                 // the number of trades
  std::vector<Fault> faults() const;                        // of all faulty instruments and netting sets
  const std::vector<std::filesystem::path>& files() const;  // that it was read from

  // The same trades, settings and scenarios on another market, and perhaps on another day. It has no `pnl`, which is
  // a move from the old market. Throws as the constructor does.
  Job with_market(Market market, std::optional<Date> valuation_date = {}) const;

  // Whether it is one of those files, or holds the very text that came from a stream.
  bool was_read_from(const std::filesystem::path& file) const;

  // Of the sound instruments on each scenario's market. It builds every row's payoff, but prices nothing.
  std::vector<Fault> scenario_faults() const;

  // For the engine's own use.
  explicit Job(std::shared_ptr<const Book> book) : book_(std::move(book)) {}
  const Book& book() const { return *book_; }

 private:
  std::shared_ptr<const Book> book_;
};

}  // namespace lockstep
