// Text as a cell of CSV.
#pragma once

#include "engine/base/wording.hpp"

namespace lockstep {

// A spreadsheet would run text that starts like a formula, so that gets an apostrophe in front.
inline std::string csv_text(std::string_view given) {
  const std::string text = printable(given, "\t\n");
  const std::size_t first = text.find_first_not_of(' ');
  const bool like_formula = first != std::string::npos && text.find_first_of("=+-@\t\n") == first;
  std::string cell = like_formula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",;\"\t\n") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace lockstep
