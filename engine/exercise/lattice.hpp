// A value as a function of one asset's price and vol, on fixed nodes, that is taken back through the steps of a batch.
//
// A step's expectation is a quadrature of the very step that the paths take, so the lattice needs no formula of any
// model. It is exact for a value that is linear in the price: deep in the money, only a day's interest decides.
#pragma once

#include <map>

#include "engine/base/thread_pool.hpp"
#include "engine/cpu/stages.hpp"
#include "engine/market/asset_data.hpp"
#include "engine/plan/batch.hpp"

namespace lockstep {

class Lattice {
 public:
  // It starts at the batch's last step, with values of 0. The nodes are finer for more exercise dates.
  Lattice(const AssetData& asset, const Batch& batch, std::size_t dates, const Stages& stages);

  // A row of nodes for each vol. There is one where the vol is not random.
  const std::vector<double>& vols() const { return vols_; }
  std::span<double> row(std::size_t vol) { return {&values_[vol * row_size() + nodes_], nodes_}; }

  // Each node's price over the forward without cash dividends.
  std::span<const double> ratios() const { return std::span(ratios_).subspan(nodes_, nodes_); }
  double log_forward() const;  // at the time in hand, as a log return

  u32 steps_left() const { return steps_left_; }
  void step_back(ThreadPool& threads, Progress& progress);

  double value_at(double log_return, double variance);

 private:
  // Where a path may be after a step.
  struct Move {
    double weight, log_return, variance;
  };

  // What one row takes from another: weights for the nodes from `first` on, counted from its own. A wide move
  // needs only every few of them.
  struct Band {
    u32 to, from;
    int first, stride;
    std::vector<double> weights;
  };
  // In order of `to`. Under local vol there is a band for each run of mixed_nodes(), with weights in pairs: see
  // Stages::convolve_mixed.
  using Transition = std::vector<Band>;

  std::size_t row_size() const { return std::size_t{3} * nodes_; }
  const double* step_numbers() const { return batch_.step_of(0, steps_left_).numbers; }
  const Adjustments& adjustments() const {
    return step_at<Adjustments, double>(step_numbers() + shape_.adjustments_offset());
  }
  bool is_local() const { return shape_.process.dimensions.is_local; }
  double time(u32 steps) const { return steps == 0 ? 0 : batch_.times[steps - 1]; }
  void place_nodes(std::size_t dates);

  std::vector<Move> diffusion_moves(double log_return, double variance) const;
  std::vector<Move> jump_moves() const;
  std::pair<int, std::array<double, 4>> stencil(double log_move, int stride = 1) const;
  int stride_within(double distance) const;
  std::pair<u32, std::array<double, 4>> vol_stencil(double variance) const;
  void add_bands(u32 to, std::span<const Move> moves, bool keeps_vol, int stride, Transition& transition) const;
  Band band_from(u32 node) const;  // under local vol, for that node alone
  Transition local_bands() const;
  u32 mixed_nodes() const { return nodes_ > 512 ? 16 : 8; }
  const Transition& diffusion();
  const Transition& jumps();

  double interpolate(std::span<const double> values, double ratio) const;
  void undo_dividend(double share);
  void apply(const Transition& transition, ThreadPool& threads, Progress& progress);

  const AssetData& asset_;
  const Batch& batch_;
  const Stages& stages_;
  AssetShape shape_;
  u32 steps_left_;
  u32 nodes_ = 0;
  int centre_ = 0;  // the node at the forward
  double spacing_ = 0;
  std::vector<double> vols_, variances_;
  // A row has as many nodes again on either side, where the value goes on straight.
  std::vector<double> ratios_, values_, next_values_;
  std::map<std::tuple<float, float, u64>, Transition> diffusions_;  // by a step's length, deviation and table
  std::map<float, Transition> jumps_;
};

}  // namespace lockstep
