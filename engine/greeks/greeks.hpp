// Gives rows the Greeks that their job asks for.
#pragma once

#include "engine/greeks/adjoints.hpp"
#include "engine/greeks/bumps.hpp"
#include "engine/greeks/fit_risk.hpp"

namespace lockstep {

// `rows` has the row of each of the valuation's trades that is taken. Throws AgreedOutOfMemory.
inline void add_greeks_to_rows(const Valuation& priced, std::span<const std::size_t> trades, std::span<Row* const> rows,
                               Runner& runner) {
  GreekTrades greek_trades(priced, trades, rows, runner);
  const auto add_bumped = [&] { add_bumped_greeks(greek_trades, runner); };
  bump_in_place_of_sweeps(greek_trades, add_adjoint_greeks(greek_trades, runner, add_bumped), runner);
  add_inputs_through_fits(greek_trades, runner);
  greek_trades.finish();
}

}  // namespace lockstep
