// The market of a job's `pnl`, checked as it would be on its own day.
#pragma once

#include "engine/market/market_data.hpp"
#include "lockstep/job.hpp"

namespace lockstep {

struct LaterMarket {
  double advance;  // in years
  MarketData market;
  // Of each of the job's assets and then its short rates, its position here.
  std::vector<u32> positions = {};

  static constexpr u32 absent = ~u32{0};

  const AssetData* asset(u32 position) const {
    return positions[position] != absent ? &market.assets[positions[position]] : nullptr;
  }
};

// `place` is that of `pnl`. The job's own market is sound.
std::shared_ptr<const LaterMarket> check_later_market(const JobSpec& spec, const MarketData& today, const Place& place);

}  // namespace lockstep
