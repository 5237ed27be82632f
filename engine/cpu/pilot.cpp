// Pilot paths, the anchor's path, and the search for an undefined one.
#include "engine/cpu/pilot.hpp"

#include <algorithm>

namespace lockstep {
namespace {

// A weight fitted on n samples adds about 1 / n to the variance. Where few of them pay, the pilot goes on.
constexpr u64 least_pilot = 512;
constexpr u64 longest_pilot = 32'768;
constexpr u64 most_pilot_draws = u64{1} << 22;
constexpr u64 least_paying = 32;

// Of the variance. A weaker control gains nothing, and would hide that a payoff is rare.
constexpr double least_explained = 0.05;

// Of a payoff on its control, with the means and moments updated as Welford does.
struct Regression {
  std::size_t trade;
  double count = 0, control = 0, payoff = 0, variance = 0, payoff_variance = 0, covariance = 0;
  u64 paying = 0;

  void add(double x, double y) {
    if (!is_finite(x) || !is_finite(y)) return;
    const double change = x - control;
    control += change / ++count;
    const double payoff_change = y - payoff;
    payoff += payoff_change / count;
    payoff_variance += payoff_change * (y - payoff);
    variance += change * (x - control);
    covariance += change * (y - payoff);
    paying += x != 0 && y != 0 ? 1 : 0;
  }

  double slope() const {
    const double ratio = covariance / variance;
    const bool is_sound =
        paying >= least_paying / 4 && variance > 1e-20 * control * control * count && is_finite(ratio);
    return is_sound && ratio * covariance > least_explained * payoff_variance ? ratio : 0;
  }
};

// The weights come from paths of their own, so the price stays unbiased and its error plain.
std::vector<double> control_weights(const Batch& batch, const Stages& stages, Progress& progress) {
  std::vector<Regression> open;
  for (std::size_t trade = 0; trade < batch.trades.size(); ++trade) {
    if (batch.settlement_of(trade).weight_number != 0) open.push_back({trade});
  }
  if (open.empty()) return {};
  std::vector<double> weights(batch.trades.size());
  Walker walker(batch, stages, make_pilot_source(batch, stages), &progress);
  for (u64 done = walker.lanes(); !open.empty(); done += walker.lanes()) {
    progress.poll();
    walker.seek(done - walker.lanes());
    walker.walk();
    for (Regression& fit : open) {
      const Code& code = *batch.settlement_of(fit.trade).code;
      walker.settle(fit.trade, 0);
      for (u32 lane = 0; lane < walker.lanes(); ++lane)
        fit.add(walker.sample(code.control, lane), walker.sample(code.plain_value, lane));
    }
    std::erase_if(open, [&](const Regression& fit) {
      if (done < least_pilot ||
          (fit.paying < least_paying && done < std::min(longest_pilot, most_pilot_draws / batch.path_draws())))
        return false;
      weights[fit.trade] = fit.slope();
      return true;
    });
  }
  return weights;
}

std::vector<double> anchors_of(const Batch& batch, const Stages& stages, Progress& progress) {
  Stages own = stages;
  const bool has_streams = batch.generator == Generator::mrg32k3a || batch.generator == Generator::philox;
  const bool is_narrow = has_streams && !batch.is_single && batch.sample_paths == 1;
  if (is_narrow) own.doubles = stages.narrow;
  Walker walker(batch, own, is_narrow ? make_narrow_source(batch, own) : make_normal_source(batch, own, 1), &progress);
  walker.seek(0, 1);
  walker.walk();
  std::vector<double> anchors(batch.trades.size());
  for (std::size_t trade = 0; trade < anchors.size(); ++trade) {
    walker.settle(trade, 0);
    const double value = walker.sample(batch.settlement_of(trade).code->value, 0);
    anchors[trade] = is_finite(value) ? value : 0;
  }
  return anchors;
}

}  // namespace

Plan after_pilot(Plan plan, const Stages& stages, Progress& progress) {
  const std::vector<double> weights = control_weights(plan.batch(), stages, progress);
  Plan weighted = std::move(plan).with_control_weights(weights);
  const std::vector<double> anchors = anchors_of(weighted.batch(), stages, progress);
  return std::move(weighted).with_anchors(anchors);
}

double find_fault(const Batch& batch, const Stages& stages, std::size_t trade, u64 chunk) {
  const u32 fault = batch.settlement_of(trade).code->fault;
  if (fault == Instruction::none) return 0;
  Walker walker(batch, stages, 1);
  const u64 first_lane = chunk * chunk_lanes;
  const auto offset = static_cast<u32>(first_lane % walker.lanes());
  const u32 wanted = batch.chunking.wanted(chunk, chunk_lanes * batch.lane_samples());
  walker.seek(first_lane - offset);
  for (u32 round = 0; round < batch.lane_samples(); ++round) {
    walker.walk();
    walker.settle(trade, round);
    for (u32 lane = 0; lane * batch.lane_samples() + round < wanted; ++lane) {
      for (u32 pair_side = 0; pair_side < batch.sample_paths; ++pair_side) {
        if (const double cause = walker.result(fault, pair_side * walker.lanes() + offset + lane); cause != 0)
          return cause;
      }
    }
  }
  return 0;
}

}  // namespace lockstep
