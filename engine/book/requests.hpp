// Checks what a job asks for of the whole book: its rows, its totals by tag, and its VaR.
#pragma once

#include "engine/book/book.hpp"

namespace lockstep {

// The book has its scenarios. `job` is the place of the whole job.
void check_requests(const Book& book, const Place& job);

void check_confidences(const std::vector<double>& levels, std::size_t most, const Place& place);  // of a VaR or a PFE

void check_tags(const Tags& tags, const Place& place);

}  // namespace lockstep
