// A validated job as the engine holds it: the market, and each trade as a payoff program.
#pragma once

#include <functional>

#include <mutex>

#include "engine/base/job_file.hpp"
#include "engine/book/later_market.hpp"
#include "engine/book/netting_sets.hpp"

namespace lockstep {

// Only a job with quotes, a surface or swaptions may have none, and it can then only be calibrated.
inline constexpr const char* no_instruments = "at least one instrument is required";

// The limit that keeps a Greek from a trade, if there is one.
std::string limit_on(Greek greek, const BookedTrade& trade, const MarketData& market);

bool is_in_pnl(Greek greek, const BookedTrade& trade);  // as a term of `by_greeks`

struct Book {
  std::shared_ptr<const JobSpec> spec;  // as it was given
  Simulation overrides;
  std::vector<Scenario> scenarios;  // with each point of a grid
  MarketData market;
  std::shared_ptr<const LaterMarket> later;
  std::shared_ptr<const ExposureTerms> exposure;
  bool explains_pnl = false;  // it then needs more Greeks than the job may ask for
  Pool pool;                  // owns what the payoffs point at
  std::vector<BookedTrade> trades;
  std::vector<std::filesystem::path> files;
  std::vector<JobFile> texts;                 // of those files
  std::map<std::size_t, Faults> read_faults;  // of trades, whose terms are then not whole

  // The same book once single precision has been tried on it: see engine/run/rounding.hpp.
  mutable std::mutex tried_mutex;
  mutable std::unique_ptr<const Book> tried;

  std::string reporting_currency() const { return spec->reporting_currency.value_or(market.currency(0).name); }

  Simulation settings(const Simulation& trade) const { return overlay(overlay(spec->simulation, trade), overrides); }
  const Tags& tags_of(std::size_t trade) const;  // none, if they are faulty
  std::span<const BookedSet> netting_sets() const { return exposure ? exposure->sets : std::span<const BookedSet>(); }
  bool keeps_scenario_rows() const { return !spec->var || spec->var->rows; }
  bool compares_valuations() const { return !scenarios.empty() || later; }

  bool asks_for(Greek greek) const { return std::ranges::find(spec->greeks, greek) != spec->greeks.end(); }
  bool wants_greeks() const { return !spec->greeks.empty() || explains_pnl; }
  bool wants(Greek greek, const BookedTrade& trade) const {
    return (asks_for(greek) || (explains_pnl && is_in_pnl(greek, trade))) && limit_on(greek, trade, market).empty();
  }
};

// What the reader knows of a job beyond its content.
struct Origin {
  Faults job{limits::job_faults};
  std::map<std::size_t, Faults> trades;
  std::vector<JobFile> files = {};
  std::function<Location(std::string_view place, std::optional<std::size_t> offset)> locate =
      [](std::string_view, std::optional<std::size_t> offset) { return Location{.offset = offset}; };
};

// Throws JobError with every fault found, if any lies outside the instruments.
std::shared_ptr<const Book> make_book(JobSpec spec, const Simulation& overrides, Origin origin);

// As Job::with_market. The origin is that of the new market alone.
std::shared_ptr<const Book> book_on(const Book& book, Market market, std::optional<Date> valuation_date, Origin origin);

// On a market in which some assets have been fitted. The other trades keep their payoffs, so `book` must outlive it.
std::shared_ptr<const Book> book_again(const Book& book, MarketData market);

// It has no trades yet.
std::unique_ptr<Book> book_like(const Book& book, MarketData market);

}  // namespace lockstep
