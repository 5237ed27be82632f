// A validated job as the engine holds it: the market, and each trade as a payoff program.
#pragma once

#include <functional>

#include "engine/job/job_file.hpp"
#include "engine/job/market_data.hpp"
#include "engine/job/sampling.hpp"
#include "engine/program/level.hpp"
#include "engine/program/seasoning.hpp"

namespace lockstep {

inline constexpr const char* memory_fault = "it ran out of memory";

inline std::string trade_place(std::size_t index) { return fmt::format("instruments[{}]", index); }

// How fast a payoff grows with the prices, where that puts its value in rare paths. See engine/plan/tails.hpp.
struct Tails {
  using Powers = std::vector<double>;  // one for each of the trade's assets
  std::vector<Powers> heavy = {};      // the products of powers that it grows like
  bool is_tilted = false;              // its paths are drawn towards those
};

struct BookedTrade {
  std::string id;
  double quantity = 1;
  Sampling sampling = {};
  Level level;
  Payoff payoff;
  Tails tails;
  Series correlation = nullptr;  // the factor of its assets, if it is simulated
  Location location;
  std::vector<Fault> faults;  // with any, the payoff means nothing
  std::vector<std::string> warnings;
  std::size_t position = 0;  // in the job
  double rounding = 0;       // in single precision, a bound on the bias of one unit's price

  // For a trade that is valued again, for risk.
  const MarketData* grid_market = nullptr;  // that decides its steps, so that it keeps its draws
  const MarketData* rule_market = nullptr;  // in which its exercise rule was trained
  TieWidths ties = {};
  bool keeps_tails = false;   // as they are given, so that it keeps its draws
  bool is_exercised = false;  // today, by its rule
  bool is_hedged = false;     // see engine/exercise/hedge.hpp
  u32 replica = 0;            // see engine/risk/rule_noise.hpp
  double elapsed = 0;         // the years by which its first period is shortened
  double sweep_scale = 0;     // if its adjoints are wanted, a typical size of its value

  // Its id, unless that only counts its position.
  std::string given_id() const { return id == std::to_string(position + 1) ? "" : id; }
  Fault fault(std::string cause) const { return {trade_place(position), std::move(cause), location, given_id()}; }
};

// The limit that keeps a Greek from a trade, if there is one.
std::string limit_on(Greek greek, const BookedTrade& trade);

struct Book {
  std::shared_ptr<const JobSpec> spec;  // as it was given
  std::vector<Scenario> scenarios;      // with each point of a grid
  MarketData market;
  Pool pool;  // owns what the payoffs point at
  std::vector<BookedTrade> trades;
  std::vector<std::filesystem::path> files;
  std::vector<JobFile> texts;  // of those files

  bool wants(Greek greek) const {
    return std::find(spec->greeks.begin(), spec->greeks.end(), greek) != spec->greeks.end();
  }
  bool wants(Greek greek, const BookedTrade& trade) const { return wants(greek) && limit_on(greek, trade).empty(); }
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

}  // namespace lockstep
