// All ranks of an MPI run, as the engine's cluster.
#pragma once

#include <mpi.h>

#include "cli/terminal.hpp"

namespace lockstep::cli {

// Another rank has left the job, and will say why.
struct RankFailed {};

// Before each exchange, the ranks ask whether any of them has ended. One that ends answers that once, so none is ever
// left waiting, wherever the others are. MPI itself ends all ranks when one is killed.
class World final : public Cluster {
 public:
  World(int& argc, char**& argv);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() override;

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  void reduce(std::span<std::int64_t> values, Reduction reduction) override;

  void broadcast(std::string& text);  // from rank 0

  // What each rank on this machine gave, in order, and this rank's position among them.
  std::pair<std::vector<std::string>, std::size_t> gather_nearby(const std::string& text);

  // Every rank calls this last. The first rank that has failed prints its message, and all return its status.
  int end(const Outcome& outcome);

 private:
  int first_to_end(bool failed);
  void meet();

  int rank_ = 0, size_ = 1;
  MPI_Comm nearby_ = MPI_COMM_NULL;
  std::optional<int> failed_rank_;
};

}  // namespace lockstep::cli
