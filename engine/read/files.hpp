// Finds the files that a job names.
#pragma once

#include "engine/document/spelling.hpp"
#include "engine/document/value.hpp"

namespace lockstep {

// If the value is text, the file of that name, relative to the one that the value stands in. A missing one is a fault.
inline std::optional<std::filesystem::path> named_file(const Value& value) {
  if (value.kind() != Value::Kind::text || trimmed(value.text()).empty()) return std::nullopt;
  std::filesystem::path file = std::filesystem::path(value.location().file).parent_path() / trimmed(value.text());
  if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) return file;
  value.fail(fmt::format("there is no file {}", in_quotes(file.string())));
  return std::nullopt;
}

// Text in the place of a part of a job is the name of a file that holds it.
inline void include_file(Document& document, const Value& value) {
  if (const std::optional<std::filesystem::path> file = named_file(value))
    document.replace(value.node(), document.parse_file(*file));
}

}  // namespace lockstep
