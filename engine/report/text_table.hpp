// Cells of text in aligned columns.
#pragma once

#include <string>
#include <vector>

namespace lockstep {

// The first column is aligned left and the others right. A row may be short.
std::string text_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace lockstep
