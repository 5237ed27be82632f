// A validated job as the engine holds it: the market, and each trade as a payoff program.
#pragma once

#include <functional>

#include <mutex>

#include "engine/base/job_file.hpp"
#include "engine/trade/booked_trade.hpp"

namespace lockstep {

// Only a job with quotes, a surface or swaptions may have none, and it can then only be calibrated.
inline constexpr const char* no_instruments = "at least one instrument is required";

// The limit that keeps a Greek from a trade, if there is one.
std::string limit_on(Greek greek, const BookedTrade& trade, const MarketData& market);

struct Book {
  std::shared_ptr<const JobSpec> spec;  // as it was given
  Simulation overrides;
  std::vector<Scenario> scenarios;  // with each point of a grid
  MarketData market;
  Pool pool;  // owns what the payoffs point at
  std::vector<BookedTrade> trades;
  std::vector<std::filesystem::path> files;
  std::vector<JobFile> texts;  // of those files

  // The same book once single precision has been tried on it: see engine/run/rounding.hpp.
  mutable std::mutex tried_mutex;
  mutable std::unique_ptr<const Book> tried;

  std::string reporting_currency() const { return spec->reporting_currency.value_or(market.currency(0).name); }

  bool wants(Greek greek) const {
    return std::find(spec->greeks.begin(), spec->greeks.end(), greek) != spec->greeks.end();
  }
  bool wants(Greek greek, const BookedTrade& trade) const {
    return wants(greek) && limit_on(greek, trade, market).empty();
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

// On a market in which some assets have been fitted. The other trades keep their payoffs, so `book` must outlive it.
std::shared_ptr<const Book> book_again(const Book& book, MarketData market);

// It has no trades yet.
std::unique_ptr<Book> book_like(const Book& book, MarketData market);

}  // namespace lockstep
