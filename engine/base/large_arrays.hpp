// A large book's trades and sums take gigabytes, and the first touch of each small page costs more than filling it.
#pragma once

#include <sys/mman.h>

#include <memory>
#include <vector>

namespace lockstep {

// So many zeros or empty values, on huge pages if there are enough of them and the system has those.
template <class T>
std::vector<T> large_array(std::size_t count) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  std::vector<T> array;
  array.reserve(count);
  void* first = array.data();
  std::size_t bytes = count * sizeof(T);
  if (std::align(huge_page, huge_page, first, bytes) != nullptr)
    ::madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  array.resize(count);
  return array;
}

}  // namespace lockstep
