// The rows of a CSV file, as spreadsheets save one.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/document/source_text.hpp"

namespace lockstep {

// The keys that a column's cells go under, from the outermost. With none, the column is ignored.
struct CsvColumn {
  std::vector<std::string> keys = {};
  bool is_text = false;  // a cell is never a number, a list or a map
};

struct CsvLayout {
  // These are keywords. The header is the first line that has one of the first, and another of either.
  std::vector<std::string_view> marks, others;
  std::size_t most_rows;
  // If there is one, any name may be a column's, and only an empty cell is missing. If not, the columns are those
  // above, and cells like N/A are missing too.
  std::function<CsvColumn(std::string_view name)> column_of = {};
};

inline bool holds_yaml(std::string_view cell) { return cell.starts_with('[') || cell.starts_with('{'); }

// Failures throw JobError.
class CsvFile {
 public:
  CsvFile(const SourceText& source, const CsvLayout& layout);

  const std::vector<CsvColumn>& columns() const { return columns_; }
  std::vector<std::string> ignored_names() const;

  // Calls visit(line from 0, a cell for each column) for each row that has a value. A missing cell is empty.
  using Visit = std::function<void(int, std::span<std::string>)>;
  void each_row(const Visit& visit) const;

 private:
  bool is_header(const std::vector<std::string>& names) const;
  void find_header();
  void each_record(const Visit& visit) const;

  const SourceText& source_;
  const CsvLayout& layout_;
  int header_line_ = 0;
  char separator_ = ',';
  std::vector<std::string> names_;
  std::string_view rest_;  // of the text
  std::vector<CsvColumn> columns_;
};

}  // namespace lockstep
