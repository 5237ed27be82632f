// Lines of cells as aligned text: the first column to the left, and the others to the right.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "lockstep/write.hpp"

namespace lockstep {

using TableLine = std::vector<std::string>;
using AddLine = std::function<void(const TableLine&)>;

// list(add) gives each line to `add`. It is called twice, first for the widths.
void write_text_table(const std::function<void(const AddLine&)>& list, const TextSink& sink);

std::string text_table(const std::vector<TableLine>& lines);

template <class Items>
auto pointers_to(const Items& items) {
  std::vector<const typename Items::value_type*> pointers;
  pointers.reserve(items.size());
  for (const auto& item : items) pointers.push_back(&item);
  return pointers;
}

// Keeps the `most` largest, in their order. Returns how many it has dropped.
template <class Item, class Size>
std::size_t keep_largest(std::vector<const Item*>& items, std::size_t most, const Size& size) {
  if (items.size() <= most) return 0;
  std::ranges::stable_sort(items, std::greater(), size);
  const std::size_t dropped = items.size() - most;
  items.resize(most);
  std::ranges::sort(items);
  return dropped;
}

// With an empty line after it, unless it has only a heading.
inline std::string finished(const std::vector<TableLine>& lines, std::size_t dropped = 0, std::string_view what = {}) {
  if (lines.size() < 2) return "";
  return text_table(lines) + (dropped > 0 ? fmt::format("and {} more {}\n", dropped, what) : "") + '\n';
}

}  // namespace lockstep
