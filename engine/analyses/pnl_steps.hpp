// The way from the job's market to the later one of its `pnl`, a kind of input at a time.
#pragma once

#include "engine/book/shift.hpp"

namespace lockstep {

enum class PnlStep { time, spot, fx, vol, rate, other };
inline constexpr std::size_t pnl_steps = 6;

// From `rolled`, which is the job's market once time has passed, to the market after this step. The book and that
// market must outlive it.
Shift shift_after(PnlStep step, const Book& book, const MarketData& rolled);

}  // namespace lockstep
