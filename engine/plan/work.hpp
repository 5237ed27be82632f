// Tiles of batches to run, and ways to share them out.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/plan/batch.hpp"

namespace lockstep {

// Some tiles of a batch, and the tallies and counters of its trades to add them to.
struct Work {
  const Batch* batch;
  u64 first_tile, tiles;
  Tally* tallies;
  i64* counters;

  // The tiles in the order that suits one thread: with mt2203, all of one stream and then all of the next.
  u64 tile(u64 index) const {
    if (batch->generator != Generator::mt2203) return first_tile + index;
    const u64 each = tiles / Mt2203::sets;
    const u64 in_longer = tiles % Mt2203::sets * (each + 1);
    if (index < in_longer) return first_tile + index / (each + 1) + index % (each + 1) * Mt2203::sets;
    return first_tile + tiles % Mt2203::sets + (index - in_longer) / each + (index - in_longer) % each * Mt2203::sets;
  }

  double cost() const { return batch->tile_cost() * static_cast<double>(tiles); }
};

// They wrap around, like a GPU's, so that only the total has to fit.
inline void add_counters(const i64* counters, const Work& to) {
  for (std::size_t k = 0, count = to.batch->counter_count(); k < count; ++k) add_wrapping(to.counters[k], counters[k]);
}

inline double cost_of(std::span<const Work> work) {
  double cost = 0;
  for (const Work& item : work) cost += item.cost();
  return cost;
}

// How much work to take: this cost, but no fewer tiles than keep the processors busy.
struct WorkBudget {
  double cost = infinity();
  u64 least_tiles = 1;

  bool is_spent() const { return cost <= 0 && least_tiles == 0; }

  // Of `available` tiles.
  u64 take(double tile_cost, u64 available) {
    const double wanted = std::max(std::ceil(cost / tile_cost), static_cast<double>(least_tiles));
    const u64 tiles = wanted < static_cast<double>(available) ? static_cast<u64>(wanted) : available;
    cost -= static_cast<double>(tiles) * tile_cost;
    least_tiles -= std::min(least_tiles, tiles);
    return tiles;
  }
};

// Hands out work from the front, in pieces.
class WorkQueue {
 public:
  struct Piece {
    std::size_t item;
    u64 first, end;  // counted from the item's first tile

    Work of(std::span<const Work> work) const {
      return {.batch = work[item].batch,
              .first_tile = work[item].first_tile + first,
              .tiles = end - first,
              .tallies = work[item].tallies,
              .counters = work[item].counters};
    }
  };

  explicit WorkQueue(std::span<const Work> work) : work_(work), remaining_(cost_of(work)) {}

  bool empty() const { return item_ == work_.size(); }
  const Work& front() const { return work_[item_]; }
  double remaining_cost() const { return remaining_; }

  // Of the front item only.
  Piece take_piece(WorkBudget& budget) {
    const Piece piece = {item_, taken_, taken_ + budget.take(front().batch->tile_cost(), front().tiles - taken_)};
    remaining_ -= piece.of(work_).cost();
    taken_ = piece.end == front().tiles ? 0 : piece.end;
    if (taken_ == 0) ++item_;
    return piece;
  }

  // `items` is the queue's work, or a copy with other tallies.
  std::vector<Work> take(WorkBudget budget, std::span<const Work> items) {
    std::vector<Work> pieces;
    while (!empty() && !budget.is_spent()) pieces.push_back(take_piece(budget).of(items));
    return pieces;
  }

 private:
  std::span<const Work> work_;
  std::size_t item_ = 0;
  u64 taken_ = 0;  // of that item's tiles
  double remaining_;
};

// A copy of some work with empty tallies of its own.
class PrivateWork {
 public:
  explicit PrivateWork(std::span<const Work> work) : shared_(work), work_(work.begin(), work.end()) {
    std::size_t tallies = 0;
    std::size_t counters = 0;
    for (const Work& item : work) {
      tallies += item.batch->tally_count();
      counters += item.batch->counter_count();
    }
    tallies_.resize(tallies);
    counters_.resize(counters);
    tallies = counters = 0;
    for (Work& item : work_) {
      item.tallies = tallies_.data() + tallies;
      item.counters = counters_.data() + counters;
      tallies += item.batch->tally_count();
      counters += item.batch->counter_count();
    }
  }

  std::span<const Work> work() const { return work_; }
  std::span<Tally> tallies() { return tallies_; }
  std::span<i64> counters() { return counters_; }

  // Adds them to those of the work that was copied.
  void deliver() const {
    for (std::size_t i = 0; i < work_.size(); ++i) {
      for (std::size_t k = 0; k < work_[i].batch->tally_count(); ++k) shared_[i].tallies[k].add(work_[i].tallies[k]);
      add_counters(work_[i].counters, shared_[i]);
    }
  }

 private:
  std::span<const Work> shared_;
  std::vector<Work> work_;
  std::vector<Tally> tallies_;
  std::vector<i64> counters_;
};

// How fast a processor goes, in cost a second. Compiling a kernel makes it seem slow, so the figure falls by steps.
struct Pace {
  double speed = 0;
  u64 busy_tiles = 1;  // that it needs to work on at once

  void measure(double cost, double seconds) {
    if (cost > 0) speed = std::max(cost / std::max(seconds, 1e-6), speed / 2);
  }
};

inline Pace total(std::span<const Pace> paces) {
  Pace sum = {0, 0};
  for (const Pace& pace : paces) sum = {sum.speed + pace.speed, sum.busy_tiles + pace.busy_tiles};
  return sum;
}

}  // namespace lockstep
