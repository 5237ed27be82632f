// The CSV files of a job, other than quotes: their columns, and the keys that those stand for.
#pragma once

#include "engine/document/value.hpp"

namespace lockstep {

// Each takes a value that may be a file's name. The market's names may have dots in them, which do not nest.
void include_instruments(Document& document, const Value& instruments, const Market& market);
bool include_scenarios(Document& document, const Value& scenarios, const Market& market);  // whether it was a table

// Those of each asset and each currency.
void include_fixings(Document& document, const Value& market);

}  // namespace lockstep
