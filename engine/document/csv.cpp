// Boost's tokenizer splits the text. This finds the header, and with it the separator.
#include "engine/document/csv.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/tokenizer.hpp>

#include "engine/base/place.hpp"
#include "engine/document/spelling.hpp"

namespace lockstep {
namespace {

constexpr int most_title_lines = 100;

using CsvRecord = std::vector<std::string>;

[[noreturn]] void refuse_csv(const SourceText& source, int line, std::size_t column, std::string cause) {
  throw JobError("", std::move(cause), source.locate(line, static_cast<int>(column)));
}

// Takes the first record off the text, which ends in a line break. A line break between quotes is part of its cell.
CsvRecord take_record(std::string_view& text, char separator) {
  const boost::escaped_list_separator<char> splitter("", {separator, '\n'}, "\"");
  const boost::tokenizer<boost::escaped_list_separator<char>, const char*> cells(text.begin(), text.end(), splitter);
  CsvRecord record;
  for (auto cell = cells.begin(); cell != cells.end(); ++cell) {
    record.emplace_back(trimmed(*cell));
    if (cell.base()[-1] != '\n') continue;
    text.remove_prefix(cell.base() - text.begin());
    break;
  }
  return record;
}

// The tokenizer takes a quote mark anywhere for the start of quoting, and would swallow the cells up to the next.
const char* flaw_in_quoting(std::string_view record, char separator) {
  bool is_open = false;
  char before = separator;
  for (const char own : record) {
    if (own == '"' && !is_open && before != separator && before != '"')
      return "this row has a quote mark inside a cell; put the cell in quotes, and double the mark";
    is_open = is_open != (own == '"');
    if (own != ' ') before = own;
  }
  return is_open ? "a quote in this row is never closed" : nullptr;
}

struct CsvHeader {
  int line = 0;
  char separator = ',';
  CsvRecord names = {};
  std::string_view rest = {};
};

CsvHeader find_header(const SourceText& source, const CsvColumns& columns) {
  const std::string_view key = columns.known.front();
  const auto is_known = [&](const std::string& name) {
    return std::ranges::count(columns.known, as_keyword(name)) > 0;
  };
  std::string_view text = source.from(0);
  for (int line = 0; line < most_title_lines && !text.empty(); ++line) {
    const std::string_view own = text.substr(0, text.find('\n') + 1);
    text.remove_prefix(own.size());
    for (const char separator : {',', ';', '\t', '|'}) {
      std::string_view unread = own;
      CsvRecord names = take_record(unread, separator);
      if (std::ranges::any_of(names, [&](const std::string& name) { return as_keyword(name) == key; }) &&
          std::ranges::count_if(names, is_known) > 1)
        return {line, separator, std::move(names), text};
    }
  }
  throw JobError("",
                 fmt::format("no line is a CSV header with a column named {} and another of {}", key,
                             fmt::join(std::span(columns.known).subspan(1), ", ")),
                 {source.name()});
}

bool is_missing_value(std::string_view text) {
  constexpr std::array<std::string_view, 9> marks = {"", "_", "__", "n/a", "#n/a", "na", "nan", "null", "none"};
  return text.size() <= 4 && std::ranges::find(marks, as_keyword(text)) != marks.end();
}

// Where commas do not part the cells, they may be decimal marks. That is taken to be so if some number can be read in
// no other way, and none has a point.
class DecimalMarks {
 public:
  void see(std::string_view text) {
    has_point_ = has_point_ || (text.find('.') != std::string_view::npos && parse_number(text).fault.empty());
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos || !parse_number(with_point(std::string(text))).fault.empty()) return;
    const std::size_t decimals = std::min(text.find_first_not_of("0123456789", comma + 1), text.size()) - comma - 1;
    const std::size_t first = text.find_first_of("0123456789");
    has_comma_ = has_comma_ || decimals != 3 || comma - first > 3 || text[first] == '0';
  }

  bool are_commas() const { return has_comma_ && !has_point_; }

  static std::string with_point(std::string text) {
    if (std::ranges::count(text, ',') == 1 && text.find(", ") == std::string::npos) text[text.find(',')] = '.';
    return text;
  }

 private:
  bool has_point_ = false, has_comma_ = false;
};

// For each column, its place among the known ones.
std::vector<std::optional<std::size_t>> keys_of(const CsvHeader& header, const CsvColumns& columns,
                                                const SourceText& source) {
  std::vector<std::optional<std::size_t>> keys;
  for (const std::string& name : header.names) {
    const std::size_t key = std::ranges::find(columns.known, as_keyword(name)) - columns.known.begin();
    const bool is_known = key < columns.known.size();
    if (is_known && std::ranges::find(keys, key) != keys.end())
      refuse_csv(source, header.line, keys.size(), fmt::format("the column {} is repeated", in_quotes(name)));
    keys.push_back(is_known ? std::optional(key) : std::nullopt);
  }
  return keys;
}

void each_row(const SourceText& source, const CsvHeader& header, const CsvColumns& columns,
              const std::function<void(int, std::span<CsvCell>)>& visit) {
  const std::vector<std::optional<std::size_t>> keys = keys_of(header, columns, source);
  std::size_t rows = 0;
  int next_line = header.line + 1;
  std::vector<CsvCell> cells;
  for (std::string_view text = header.rest; !text.empty();) {
    const char* const start = text.begin();
    CsvRecord record = take_record(text, header.separator);
    const int line = std::exchange(next_line, next_line + static_cast<int>(std::count(start, text.begin(), '\n')));
    if (const char* flaw = flaw_in_quoting({start, text.begin()}, header.separator)) refuse_csv(source, line, 0, flaw);
    cells.clear();
    for (std::size_t i = 0; i < record.size(); ++i) {
      if (i >= keys.size() && !record[i].empty())
        refuse_csv(source, line, i, "this row has more cells than the header; is there a comma in a number?");
      if (i < keys.size() && keys[i] && !is_missing_value(record[i]))
        cells.push_back({*keys[i], std::move(record[i]), static_cast<int>(i)});
    }
    if (cells.empty()) continue;
    if (++rows > columns.most_rows)
      refuse_csv(source, line, 0, fmt::format("there may be at most {} rows", columns.most_rows));
    visit(line, cells);
  }
}

}  // namespace

std::vector<std::string> read_csv(const SourceText& source, const CsvColumns& columns,
                                  const std::function<void(int, std::span<const CsvCell>)>& visit) {
  const CsvHeader header = find_header(source, columns);
  DecimalMarks marks;
  if (header.separator != ',' || header.rest.find('"') != std::string_view::npos) {
    each_row(source, header, columns, [&](int, std::span<CsvCell> cells) {
      for (const CsvCell& cell : cells) marks.see(cell.text);
    });
  }
  each_row(source, header, columns, [&](int line, std::span<CsvCell> cells) {
    for (CsvCell& cell : cells) cell.text = marks.are_commas() ? DecimalMarks::with_point(cell.text) : cell.text;
    visit(line, cells);
  });
  std::vector<std::string> others = header.names;
  std::erase_if(others, [&](const std::string& name) {
    return name.empty() || std::ranges::find(columns.known, as_keyword(name)) != columns.known.end();
  });
  return others;
}

}  // namespace lockstep
