// The ledgers of a job's runs, and their file. docs/clusters.md gives the format.
#pragma once

#include "engine/checkpoint/encoding.hpp"
#include "engine/checkpoint/lock.hpp"
#include "engine/checkpoint/migration.hpp"

namespace lockstep {

class Checkpoint {
 public:
  // Reads the file, if there is one. In a cluster, rank 0 does that for all, and they check that they have one job.
  // Throws JobError for a file that is damaged, is in use or does not fit the job.
  Checkpoint(const Book& book, const Control& control);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  // Null if no checkpoint is kept.
  Ledger* ledger(const RunKey& key) { return is_kept_ ? &body_.ledgers[key] : nullptr; }
  // The same, with any sums of an earlier format that still hold for the run's book.
  Ledger* ledger(const RunKey& key, Wave wave, const Book& book);

  // Refuses the file if the action, which reads a ledger, throws DamagedCheckpoint.
  void read(const std::function<void()>& action) const;

  void save_if_due();
  void save();
  // Saves a job whose runs are all done, and returns any notice for its user.
  std::string finish();

 private:
  std::string open();
  void take(const Book& book, std::string_view content);
  [[noreturn]] void refuse(const std::string& cause) const;

  std::filesystem::path file_;  // empty on other ranks than 0
  std::optional<CheckpointLock> lock_;
  bool is_kept_;
  CheckpointBody body_;
  std::optional<Migration> migration_;
  Stopwatch since_save_;
  double saving_seconds_ = 0;  // that the last save took
};

}  // namespace lockstep
