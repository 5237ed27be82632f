// Reads an asset's quotes, from the job or from a CSV file.
#pragma once

#include "engine/document/fields.hpp"

namespace lockstep {

// Puts the rows of each file that the market names for quotes in the place of its name. Returns the files' other
// columns, by asset.
std::map<std::string, std::vector<std::string>> include_quote_files(Document& document, const Value& market);

void read(const Value& value, Quotes& quotes);

}  // namespace lockstep
