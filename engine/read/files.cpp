// A file takes the place of its name in the document.
#include "engine/read/files.hpp"

#include "engine/document/spelling.hpp"

namespace lockstep {

std::optional<std::filesystem::path> named_file(const Document& document, const Value& value) {
  if (value.kind() != Value::Kind::text || trimmed(value.text()).empty()) return std::nullopt;
  if (document.is_attached(value.text())) return value.text();
  std::filesystem::path file = std::filesystem::path(value.location().file).parent_path() / trimmed(value.text());
  if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) return file;
  value.fail(fmt::format("there is no file {}", in_quotes(file.string())));
  return std::nullopt;
}

void include_file(Document& document, const Value& value) {
  if (const std::optional<std::filesystem::path> file = named_file(document, value))
    document.replace(value.node(), document.parse_file(*file));
}

bool include_file_or_table(Document& document, const Value& value, const CsvLayout& layout) {
  const std::optional<std::filesystem::path> file = named_file(document, value);
  if (!file) return false;
  const std::string ending = as_keyword(file->extension().string());
  const bool is_table = ending == ".csv" || ending == ".tsv";
  document.replace(value.node(), is_table ? document.parse_csv(*file, layout) : document.parse_file(*file));
  if (value.kind() == Value::Kind::text) value.fail("expected YAML here; the name of a table must end in .csv or .tsv");
  return is_table;
}

std::optional<Value> value_of(const Value& map, std::string_view key) {
  if (map.kind() != Value::Kind::map) return std::nullopt;
  Fields fields(map);
  const Value* found = fields.find(key);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

}  // namespace lockstep
