// The keys of the market.
#pragma once

#include "engine/document/fields.hpp"

namespace lockstep {

void read(const Value& value, CurrencyPair& pair);
void read_keys(Fields& fields, Market& market);

// With the files that it is or names.
void read_market(Document& document, const Value& value, Market& market);

void read(const Value& value, CorrelationPair& pair);

}  // namespace lockstep
