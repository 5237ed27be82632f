// Boost's tokenizer splits the text. This finds the header, and with it the separator.
#include "engine/document/csv.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>
#include <set>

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
void take_record(std::string_view& text, char separator, CsvRecord& record) {
  const boost::escaped_list_separator<char> splitter("", {separator, '\n'}, "\"");
  const boost::tokenizer<boost::escaped_list_separator<char>, const char*> cells(text.begin(), text.end(), splitter);
  record.clear();
  const char* start = text.begin();
  for (auto cell = cells.begin(); cell != cells.end(); start = cell.base(), ++cell) {
    record.emplace_back(trimmed(*cell));
    // The tokenizer drops a doubled quote mark.
    const std::string_view raw = trimmed({start, cell.base() - 1});
    if (raw.size() > 2 && raw.find("\"\"", 1) != std::string_view::npos)
      record.back() = trimmed(boost::replace_all_copy(std::string(raw.substr(1, raw.size() - 2)), "\"\"", "\""));
    if (cell.base()[-1] != '\n') continue;
    text.remove_prefix(cell.base() - text.begin());
    break;
  }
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

bool is_missing_value(std::string_view text) {
  constexpr std::array<std::string_view, 9> marks = {"", "_", "__", "n/a", "#n/a", "na", "nan", "null", "none"};
  return text.size() <= 4 && std::ranges::find(marks, as_keyword(text)) != marks.end();
}

// Where commas do not part the cells, they may be decimal marks. That is taken to be so if some number can be read in
// no other way, and none has a point.
class DecimalMarks {
 public:
  void see(std::string_view text) {
    if (has_point(text)) {
      has_point_ = true;
      has_decimal_point_ = has_decimal_point_ || (is_plain(text) && !may_mark_thousands(text, text.find('.')));
    }
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos || !parse_number(with_point(std::string(text))).fault.empty()) return;
    has_comma_ = has_comma_ || !may_mark_thousands(text, comma);
  }

  bool are_commas() const { return has_comma_ && !has_point_; }

  bool is_in_doubt(std::string_view text) const { return !has_decimal_point_ && is_plain(text) && has_point(text); }

  static std::string with_point(std::string text) {
    if (std::ranges::count(text, ',') == 1 && text.find(", ") == std::string::npos) text[text.find(',')] = '.';
    return text;
  }

 private:
  static bool has_point(std::string_view text) {
    return text.find('.') != std::string_view::npos && parse_number(text).fault.empty();
  }
  static bool is_plain(std::string_view number) { return number.back() >= '0' && number.back() <= '9'; }  // no unit

  static bool may_mark_thousands(std::string_view number, std::size_t mark) {
    const std::size_t decimals = std::min(number.find_first_not_of("0123456789", mark + 1), number.size()) - mark - 1;
    const std::size_t first = number.find_first_of("0123456789");
    return decimals == 3 && mark - first <= 3 && number[first] != '0';
  }

  bool has_point_ = false, has_decimal_point_ = false, has_comma_ = false;
};

bool has_keyword(const std::vector<std::string_view>& keywords, const std::string& name) {
  return std::ranges::count(keywords, as_keyword(name)) > 0;
}

}  // namespace

CsvFile::CsvFile(const SourceText& source, const CsvLayout& layout) : source_(source), layout_(layout) {
  find_header();
  std::set<std::vector<std::string>> seen;
  for (const std::string& name : names_) {
    CsvColumn& column = columns_.emplace_back();
    if (layout.column_of && !name.empty()) column = layout.column_of(name);
    if (!layout.column_of && (has_keyword(layout.marks, name) || has_keyword(layout.others, name)))
      column.keys = {as_keyword(name)};
    if (!column.keys.empty() && !seen.insert(column.keys).second)
      refuse_csv(source, header_line_, columns_.size() - 1, fmt::format("the column {} is repeated", in_quotes(name)));
  }
}

bool CsvFile::is_header(const std::vector<std::string>& names) const {
  const auto is_mark = [&](const std::string& name) { return has_keyword(layout_.marks, name); };
  const auto counts = [&](const std::string& name) {
    return layout_.column_of ? !name.empty() : is_mark(name) || has_keyword(layout_.others, name);
  };
  return std::ranges::any_of(names, is_mark) && std::ranges::count_if(names, counts) > 1;
}

void CsvFile::find_header() {
  rest_ = source_.from(0);
  for (; header_line_ < most_title_lines && !rest_.empty(); ++header_line_) {
    const std::string_view own = rest_.substr(0, rest_.find('\n') + 1);
    rest_.remove_prefix(own.size());
    for (const char separator : {',', ';', '\t', '|'}) {
      std::string_view unread = own;
      take_record(unread, separator_ = separator, names_);
      if (is_header(names_)) return;
    }
  }
  const std::string others = fmt::format("{}", fmt::join(layout_.others, ", "));
  throw JobError("",
                 fmt::format("no line is a CSV header with a column named {} and {}", fmt::join(layout_.marks, " or "),
                             layout_.others.size() == 1 ? "one named " + others : "another of " + others),
                 {source_.name()});
}

std::vector<std::string> CsvFile::ignored_names() const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (columns_[i].keys.empty() && !names_[i].empty()) names.push_back(names_[i]);
  }
  return names;
}

void CsvFile::each_record(const Visit& visit) const {
  std::size_t rows = 0;
  int next_line = header_line_ + 1;
  CsvRecord record;
  for (std::string_view text = rest_; !text.empty();) {
    const char* const start = text.begin();
    take_record(text, separator_, record);
    const int line = std::exchange(next_line, next_line + static_cast<int>(std::count(start, text.begin(), '\n')));
    if (const char* flaw = flaw_in_quoting({start, text.begin()}, separator_)) refuse_csv(source_, line, 0, flaw);
    for (std::size_t i = 0; i < record.size(); ++i) {
      if (record[i].empty()) continue;
      if (i >= names_.size())
        refuse_csv(
            source_, line, i,
            "this row has more cells than the header; is there a comma in a number, or in a cell without quotes?");
      // A data frame puts its index first, with no name.
      if (layout_.column_of && i > 0 && names_[i].empty())
        refuse_csv(source_, line, i, "this cell's column has no name");
      if (columns_[i].keys.empty() || (!layout_.column_of && is_missing_value(record[i]))) record[i].clear();
    }
    if (std::ranges::all_of(record, &std::string::empty)) continue;
    if (++rows > layout_.most_rows)
      refuse_csv(source_, line, 0, fmt::format("there may be at most {} rows", layout_.most_rows));
    record.resize(names_.size());
    visit(line, record);
  }
}

void CsvFile::each_row(const Visit& visit) const {
  const auto each_number = [&](std::span<std::string> cells, const auto& see) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!columns_[i].is_text && !cells[i].empty() && !holds_yaml(cells[i])) see(cells[i], i);
    }
  };
  DecimalMarks marks;
  const auto opens_number = [](char mark, char next) {
    return mark == '"' && std::string_view("[{\",\r\n").find(next) == std::string_view::npos;
  };
  if (separator_ != ',' || std::ranges::adjacent_find(rest_, opens_number) != rest_.end())
    each_record([&](int, std::span<std::string> cells) {
      each_number(cells, [&](const std::string& text, std::size_t) { marks.see(text); });
    });
  each_record([&](int line, std::span<std::string> cells) {
    each_number(cells, [&](std::string& text, std::size_t column) {
      if (separator_ == ';' && marks.is_in_doubt(text))
        refuse_csv(
            source_, line, column,
            fmt::format("the point in {} may mark thousands; leave it out if so, or else add a 0 at the end", text));
      if (marks.are_commas()) text = DecimalMarks::with_point(text);
    });
    visit(line, cells);
  });
}

}  // namespace lockstep
