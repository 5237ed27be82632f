// Adds up rows as they are made, for the book and by tag, so that the rows need not be kept.
#pragma once

#include <unordered_map>

#include "engine/analyses/rows.hpp"

namespace lockstep {

// A trade's P&L, with a change for each of its figures in the order of each_pnl_figure.
struct PnlChanges {
  std::vector<ValueChange> changes;
  double paid = 0;

  std::shared_ptr<const Pnl> figures() const;
};

// Each scenario's rows must come in the job's order, so that the sums have the same bits.
class Totals {
 public:
  explicit Totals(const Book& book);

  void add_base(std::size_t trade, const Row& row);
  void add(std::size_t trade, std::size_t scenario, const Row& row, const ValueChange& change);
  void add_pnl(std::size_t trade, const PnlChanges* pnl);  // null if it is left out

  // Sets the totals, and the levels and changes of any VaR that the results have.
  void finish(Results& results) &&;

 private:
  struct Sum {
    Total total;
    ValueChange change = {};
    std::unordered_map<std::string, std::size_t> positions = {};  // of its Greeks

    void add(const Row& row);
  };

  // The book, or the trades with one value of a tag.
  struct Group {
    std::vector<Sum> sums;  // the base, and then each scenario
    PnlChanges pnl = {};
  };

  void add_group(std::string_view tag, std::string_view value);
  void finish(Group& group, Results& results) const;

  const Book& book_;
  std::vector<Group> groups_;
  std::vector<std::vector<u32>> groups_of_;  // each trade
};

}  // namespace lockstep
