// The rows of a CSV file, as spreadsheets save one.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/document/source_text.hpp"

namespace lockstep {

struct CsvColumns {
  std::vector<std::string_view> known;  // as keywords; the header is the first line that has the first of them
  std::size_t most_rows;
};

struct CsvCell {
  std::size_t key;  // among the known columns
  std::string text;
  int column;  // from 0
};

// Calls visit(line from 0, cells) for each row that is not empty, with the cells that hold a value. Returns the names
// of the other columns. Throws JobError.
std::vector<std::string> read_csv(const SourceText& source, const CsvColumns& columns,
                                  const std::function<void(int, std::span<const CsvCell>)>& visit);

}  // namespace lockstep
