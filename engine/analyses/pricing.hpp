// One call of Engine::price.
#pragma once

#include "engine/book/book.hpp"
#include "engine/run/processors.hpp"

namespace lockstep {

// Of each trade's base row. One that was not trained has none.
using Rules = std::vector<std::shared_ptr<const Rule>>;

// What a report needs beyond the results.
struct Findings {
  Rules rules;
  std::unique_ptr<const Book> solved;  // the book that was priced, if it had terms to solve for
};

Results price_book(const Book& book, Processors& processors, const Control& control, Findings* findings = nullptr);

}  // namespace lockstep
