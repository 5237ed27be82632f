// Measures and pads the cells.
#include "engine/report/text_table.hpp"

#include <algorithm>

#include "engine/job/place.hpp"

namespace lockstep {

std::string text_table(const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t widest = 60;  // a longer cell pushes its own row out, not the whole table
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      const auto characters = std::count_if(row[i].begin(), row[i].end(), [](char c) { return (c & 0xc0) != 0x80; });
      widths[i] = std::clamp<std::size_t>(characters, widths[i], widest);
    }
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}", printable(row.front()), widths.front());
    for (std::size_t i = 1; i < row.size(); ++i) text += fmt::format("   {:>{}}", printable(row[i]), widths[i]);
    text += '\n';
  }
  return text;
}

}  // namespace lockstep
