// Decides which sums of numerics 3 are still those of this release's paths and payoffs, and hands them to their runs.
#pragma once

#include <set>

#include "engine/checkpoint/format_1.hpp"

namespace lockstep {

class Migration {
 public:
  // Records leave `unclaimed` as they are taken.
  Migration(const Book& job, Format1Records& unclaimed);

  // Adds what still holds for the trades of `book` to the run's ledger.
  void claim(const RunKey& key, Wave wave, const Book& book, Ledger& ledger);

  // Names the trades that were run again, in whole or in part, or is empty.
  std::string notice() const;

 private:
  // What has changed for a trade. Each implies those before it.
  enum class Change { nothing, bump_sizes, smoothing, price };

  Change change_of(const BookedTrade& trade) const;
  bool has_kept_its_place(const RunKey& key, std::size_t position) const;

  const Book& job_;
  Format1Records& unclaimed_;
  std::vector<Change> changes_;
  std::size_t first_in_doubt_;                   // the first trade that may have had another status
  std::size_t first_resized_;                    // likewise whose bumps may have had other sizes
  std::map<u32, std::size_t> first_resized_on_;  // likewise for each asset
  std::set<std::size_t> repeated_;
};

}  // namespace lockstep
