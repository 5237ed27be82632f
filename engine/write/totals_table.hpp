// The tables of a book as a whole: its totals, its P&L, its VaR and its Greeks.
#pragma once

#include <span>

#include "lockstep/write.hpp"

namespace lockstep {

// If it is brief, each table has only its largest lines, and says how many it leaves out.
std::string totals_tables(const Results& results, bool is_brief);

// Of one P&L or several, with a name for each: by steps, and then by Greeks.
using NamedPnl = std::pair<std::string, const Pnl*>;
std::string pnl_tables(std::span<const NamedPnl> pnls);

}  // namespace lockstep
