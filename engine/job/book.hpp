// A validated job as the engine holds it: the market, and each trade as a payoff program.
#pragma once

#include <functional>

#include "engine/job/market_data.hpp"
#include "engine/job/sampling.hpp"
#include "engine/program/level.hpp"
#include "engine/program/pool.hpp"

namespace lockstep {

struct BookedTrade {
  std::string id;
  double quantity = 1;
  Sampling sampling = {};
  Level level;
  Payoff payoff;
  Series correlation = nullptr;  // the factor of its assets, if it is simulated
  Location location;
  std::vector<Fault> faults;  // with any, the payoff means nothing
  std::vector<std::string> warnings;
};

struct Book {
  MarketData market;
  Pool pool;  // owns what the payoffs point at
  std::vector<BookedTrade> trades;
  std::vector<std::filesystem::path> files;
};

// What the reader knows of a job beyond its content.
struct Origin {
  Faults job{limits::job_faults};
  std::map<std::size_t, Faults> trades;
  std::vector<std::filesystem::path> files = {};
  std::function<Location(std::string_view place, std::optional<std::size_t> offset)> locate =
      [](std::string_view, std::optional<std::size_t> offset) { return Location{.offset = offset}; };
};

// Throws JobError with every fault found, if any lies outside the instruments.
std::shared_ptr<const Book> make_book(const JobSpec& spec, const Simulation& overrides, Origin origin);

inline std::string trade_place(std::size_t index) { return fmt::format("instruments[{}]", index); }

}  // namespace lockstep
