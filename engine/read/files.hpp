// Finds the files that a job names.
#pragma once

#include "engine/document/fields.hpp"

namespace lockstep {

// If the value is text, the file of that name, relative to the one that the value stands in. A missing one is a fault.
std::optional<std::filesystem::path> named_file(const Document& document, const Value& value);

// Text in the place of a part of a job is the name of a file that holds it.
void include_file(Document& document, const Value& value);

// Likewise, but a file whose name ends as a table's does is read as one. Returns whether it was.
bool include_file_or_table(Document& document, const Value& value, const CsvLayout& layout);

// Without judging the map's other keys.
std::optional<Value> value_of(const Value& map, std::string_view key);

}  // namespace lockstep
