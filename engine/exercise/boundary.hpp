// Finds the exercise rule of an option on one asset, by backward induction on a lattice. It has no noise, and holds
// at any spot.
#pragma once

#include "engine/base/thread_pool.hpp"
#include "engine/cpu/stages.hpp"
#include "engine/program/rule.hpp"
#include "engine/trade/exercise_method.hpp"

namespace lockstep {

Rule find_boundary(const BookedTrade& trade, const MarketData& market, const Stages& stages, ThreadPool& threads,
                   Progress& progress);

// The present value of holding on, given one path's log return and variance on each of the first dates.
std::vector<double> continuations_along(std::span<const Pair<double>> path, const BookedTrade& trade,
                                        const MarketData& market, const Stages& stages);

}  // namespace lockstep
