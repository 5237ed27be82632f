// The keys of the market.
#pragma once

#include "engine/document/fields.hpp"

namespace lockstep {

void read(const Value& value, CurrencyPair& pair);
void read_keys(Fields& fields, Market& market);

}  // namespace lockstep
