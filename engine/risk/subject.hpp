// Trades whose Greeks are wanted, made ready for being valued again and again.
#pragma once

#include "engine/risk/shift.hpp"
#include "engine/risk/survey.hpp"
#include "engine/run/runner.hpp"

namespace lockstep {

class Subjects {
 public:
  // `rows` has the row of each of the valuation's trades that is taken.
  Subjects(const Valuation& priced, std::span<const std::size_t> trades, std::vector<Row*> rows, Runner& runner);

  // On the same market, with the paths that were priced, in double precision, and with no control, tolerance or upper
  // bound.
  const Book& book() const { return *book_; }
  std::size_t size() const { return rows_.size(); }
  const Survey& survey_of(std::size_t trade) const { return surveys_[trade]; }
  const Rule* rule_of(std::size_t trade) const { return rules_[trade].get(); }
  Row& row_of(std::size_t trade) const { return *rows_[trade]; }

  // With smoothed payoffs.
  std::unique_ptr<Book> shifted(std::span<const std::size_t> trades, const Shift& shift) const;

  // Of a book from `shifted`. Its trades keep their exercise rules.
  Valuation valuation(const Book& book, std::span<const std::size_t> trades, const std::string& name,
                      bool is_binned) const;

 private:
  std::string name_;
  std::vector<Row*> rows_;
  std::unique_ptr<Book> book_;
  std::vector<Survey> surveys_;
  std::vector<std::shared_ptr<const Rule>> rules_;
};

// So that it runs exactly the paths that a valuation of it has run.
void fix_paths(Sampling& sampling, const Valued& valued);

}  // namespace lockstep
