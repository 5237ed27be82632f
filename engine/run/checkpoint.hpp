// The ledgers of a job's runs, and their file. docs/clusters.md gives the format.
#pragma once

#include "engine/run/ledger.hpp"

namespace lockstep {

class Checkpoint {
 public:
  // Reads the file, if there is one. In a cluster, rank 0 does that for all, and they check that they have one job.
  // Throws JobError for a file that is damaged or does not fit the job.
  Checkpoint(const Book& book, const Control& control);

  // Of the run with this name, which is empty for the job's own prices. Null if no checkpoint is kept.
  Ledger* ledger(const std::string& name);

  void save_if_due();
  void save();

 private:
  Words read() const;
  void take(const Book& book, std::span<const std::int64_t> words);
  [[noreturn]] void refuse(const std::string& cause) const;

  std::filesystem::path file_;  // empty on other ranks than 0
  bool is_kept_;
  std::string fingerprint_;
  std::map<u64, Ledger> ledgers_;  // by a hash of the name
  Stopwatch since_save_;
};

}  // namespace lockstep
