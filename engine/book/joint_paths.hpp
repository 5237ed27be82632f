// The paths that a netting set's trades share: their assets, their measure, and what is read of them at which times.
#pragma once

#include "engine/book/book.hpp"

namespace lockstep {

// Something of a path that is recorded at some of its steps.
struct Reading {
  enum class Kind { price, states, bridge, draw };

  Kind kind;
  // Its one asset, by position in the market. Trades on the same assets share their own normals, so that the same
  // barrier is touched in all of them or in none, and a draw has all those assets.
  std::vector<u32> assets;
  u32 draw = 0;  // which of a payoff's own, or `touch`

  static constexpr u32 touch = ~0U;  // the one that turns a chance of survival into 0 or 1

  // Of an input that is random, and is no draw.
  static Kind kind_of(Op op) {
    return op == Op::model_state ? Kind::states : (op > Op::model_state ? Kind::bridge : Kind::price);
  }

  auto operator<=>(const Reading&) const = default;
};

// What one kind of reading records of an asset. The second of a pair is the number of a model's state.
std::vector<std::pair<Op, u32>> inputs_of(Reading::Kind kind, const AssetData& asset);

// Whether a formula gives the mean of its Replication::claim under its models.
bool has_terminal_formula(const BookedTrade& trade, const MarketData& market);
bool has_cap_formula(const BookedTrade& trade, const MarketData& market);
bool is_regressed(const BookedTrade& trade, const MarketData& market);

struct JointPaths {
  // When it is read: at these times, and at every step up to a time.
  struct Times {
    std::vector<double> listed = {};
    double every_step_until = 0;
  };

  // The trades are the set's, and are sound. It fails if they lack a correlation or are past a limit, and then means
  // nothing. It extends the market's tables as far as the paths reach.
  JointPaths(std::span<const BookedTrade* const> trades, const BookedSet& set, const ExposureTerms& terms, Book& book,
             const Place& place);

  bool are_random() const { return trade.payoff.status == Payoff::Status::simulated; }
  // Whether it is a floating coupon that starts after today, and is valued before it has been paid.
  bool is_seen_running(const Flow& flow) const;
  std::vector<double> steps_of(const Times& times, std::span<const double> steps) const;

  double life = 0;  // the time of the last payment
  // Today, the exposure's times up to the last at which anything can be owed, and the margin calls before those.
  std::vector<double> valuations = {0};
  std::map<Reading, Times> readings;
  BookedTrade trade;  // stands for them all: it has the assets, the measure, the sampling and the knots
};

// These two are for a book that has all the job's trades, and give nothing if one of the set's is faulty.
std::vector<Fault> check_joint_paths(const BookedSet& set, const ExposureTerms& terms, Book& book);
// All whose data the set's paths need.
std::vector<u32> joint_market_assets(const BookedSet& set, const Book& book);

}  // namespace lockstep
