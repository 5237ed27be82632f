// A path waits, drifts in one direction, and stops, as a Markov chain with one draw of its own at each step. The
// mixture's density follows from the chain's forward recursion.
#include "engine/plan/tilt.hpp"

#include <numeric>
#include <utility>

#include "engine/plan/dynamics.hpp"
#include "engine/plan/plan.hpp"
#include "engine/program/builder.hpp"
#include "engine/program/rewriting.hpp"
#include "numerics/triangle.hpp"

namespace lockstep {
namespace {

using ByStep = std::vector<double>;

// Of the paths that drift from the first step on. Of the others, about the next share starts later. Of those that
// drift, about the last stops before the end.
constexpr double first_start = 0.5;
constexpr double later_starts = 0.3;
constexpr double early_stops = 0.7;

// What one direction does in each step.
struct Drift {
  std::vector<ByStep> shifts;  // of each asset's log return
  ByStep variances;            // of the log of its product
  ByStep centres;              // that log less this is the log of the density's ratio
};

// Of a lognormal asset's log return.
struct GaussianStep {
  double drift, deviation;
};

Drift drift_of(const Tails::Powers& powers, const Batch& batch, const std::vector<double>& factor) {
  const u32 assets = batch.asset_count();
  Drift drift = {std::vector<ByStep>(assets), {}, {}};
  for (u32 step = 0; step < batch.steps(); ++step) {
    std::vector<GaussianStep> steps;
    steps.reserve(assets);
    for (u32 asset = 0; asset < assets; ++asset) {
      const DiffusedStep unshocked = diffuse_one(batch, asset, step, {});
      steps.push_back({.drift = unshocked.log_return, .deviation = sqrt(unshocked.variance)});
    }
    std::vector<double> loadings(assets);  // on the independent normals
    double mean = 0;
    for (u32 a = 0; a < assets; ++a) {
      mean += powers[a] * steps[a].drift;
      for (u32 k = 0; k <= a && powers[a] != 0; ++k)
        loadings[k] += powers[a] * steps[a].deviation * factor[triangle_row(a) + k];
    }
    for (u32 a = 0; a < assets; ++a) {
      const double* row = &factor[triangle_row(a)];
      drift.shifts[a].push_back(steps[a].deviation * std::inner_product(row, row + a + 1, loadings.begin(), 0.0));
    }
    drift.variances.push_back(std::inner_product(loadings.begin(), loadings.end(), loadings.begin(), 0.0));
    drift.centres.push_back(mean + drift.variances.back() / 2);
  }
  return drift;
}

// A change between two steps matters as far as both have variance.
ByStep chances_of_change(const std::vector<Drift>& drifts, double total) {
  ByStep chances(drifts.front().variances.size());
  for (const Drift& drift : drifts) {
    for (std::size_t i = 1; i < chances.size(); ++i)
      chances[i] += min(max(drift.variances[i - 1], drift.variances[i]), 2.0);
  }
  const double sum = max(std::accumulate(chances.begin(), chances.end(), 0.0), 1e-300);
  for (double& chance : chances) chance = min(total * chance / sum, 0.5);
  return chances;
}

// The shift that leaves the shifted price lower by the step's dividend, or as good as 0.
Expr less_dividends(Expr shift, const Batch& batch, u32 asset, Moment& now) {
  const AssetShape& shape = batch.layout.assets[asset].shape;
  if (!shape.dividends) return shift;
  ByStep shares;
  for (std::size_t step = 0; step < batch.steps(); ++step)
    shares.push_back(
        step_at<Adjustments, double>(batch.step_of(asset, step).numbers + shape.adjustments_offset()).dividend);
  const Expr share = now.each_of_market(std::move(shares));
  const Expr log_return = now.log_return(asset);
  return select(share, log(max(exp(log_return + shift) - share, 1e-150)) - log_return, shift);
}

struct ShiftStates {
  u32 first_shift;        // after the step
  u32 first_start_shift;  // at its start
  u32 first_end_shift;    // at its end, before any dividend
  u32 weight;
};

ShiftStates add_tilt(const Tails& tails, const Batch& batch, const std::vector<double>& factor, PayoffBuilder& payoff) {
  std::vector<Drift> drifts;
  drifts.reserve(tails.heavy.size());
  for (const Tails::Powers& powers : tails.heavy) drifts.push_back(drift_of(powers, batch, factor));
  const ByStep stops = chances_of_change(drifts, early_stops);
  ByStep starts = chances_of_change(drifts, later_starts);
  starts.front() = first_start;
  const auto directions = static_cast<double>(drifts.size());
  ByStep entering;  // the share of all paths that starts in each direction
  double waiting_share = 1;
  for (const double start : starts)
    entering.push_back(std::exchange(waiting_share, waiting_share * (1 - start)) * start / directions);

  const auto variables = [&](std::size_t count) {
    std::vector<Variable> made;
    while (made.size() < count) made.push_back(payoff.variable(0));
    return made;
  };
  const std::vector<Variable> shifts = variables(batch.asset_count());
  const std::vector<Variable> start_shifts = variables(batch.asset_count());
  const std::vector<Variable> end_shifts = variables(batch.asset_count());
  const std::vector<Variable> is_drifting = variables(drifts.size());
  const std::vector<Variable> densities = variables(drifts.size());  // of the paths that drift so now
  const Variable is_waiting = payoff.variable(1);
  const Variable stopped_density = payoff.variable(0);
  const Variable weight = payoff.variable(1);

  payoff.on(batch.times, [&](Moment& now) {
    const Expr uniform = normal_cdf(now.draw());
    const Expr stop = now.each(stops);
    const Expr choice = uniform / now.each(starts) * directions;
    std::vector<Expr> moves(batch.asset_count(), 0);
    for (std::size_t k = 0; k < drifts.size(); ++k) {
      const auto index = static_cast<double>(k);
      Expr& drifts_so = now[is_drifting[k]];
      drifts_so = select(now[is_waiting], index <= choice && choice < index + 1, drifts_so && stop <= uniform);
      for (u32 a = 0; a < moves.size(); ++a) moves[a] += drifts_so && now.each_of_market(drifts[k].shifts[a]);
    }
    now[is_waiting] = now[is_waiting] && !(choice < directions);
    for (u32 a = 0; a < moves.size(); ++a) {
      now[start_shifts[a]] = now[shifts[a]];
      now[end_shifts[a]] = now[shifts[a]] + moves[a];
      now[shifts[a]] = less_dividends(now[end_shifts[a]], batch, a, now);
      moves[a] += now.bridge(a).end - now.bridge(a).start;
    }
    const Expr enters = now.each(entering);
    for (std::size_t k = 0; k < drifts.size(); ++k) {
      Expr log_ratio = -now.each_of_market(drifts[k].centres);
      for (u32 a = 0; a < moves.size(); ++a) {
        if (tails.heavy[k][a] != 0) log_ratio += tails.heavy[k][a] * moves[a];
      }
      Expr& density = now[densities[k]];
      now[stopped_density] += stop * density;
      density = ((1 - stop) * density + enters) * exp(log_ratio);
    }
  });
  payoff.on({batch.times.back()}, [&](Moment& now) {
    Expr density = waiting_share + now[stopped_density];
    for (const Variable drifting : densities) density += now[drifting];
    now[weight] = 1 / density;
  });
  return {shifts.front().index, start_shifts.front().index, end_shifts.front().index, weight.index};
}

// The event reads the shifted prices, and a settlement is weighted. It loses any control, whose weight would be noise.
void read_shifted(Event& old, ShiftStates states, Pool& pool) {
  Rewriting event(old, pool);
  Recorder& recorder = event.recorder();
  const std::vector<Expr> results = event.run([&](std::size_t i, const Operands&) -> std::optional<Expr> {
    const Op op = event.op(i);
    if (op != Op::growth && op != Op::log_return && op != Op::bridge_start && op != Op::bridge_end) return std::nullopt;
    const u32 asset = event.which(i);
    const u32 first = op == Op::bridge_start ? states.first_start_shift
                                             : (op == Op::bridge_end ? states.first_end_shift : states.first_shift);
    const Expr shift = event.state(first + asset);
    return op == Op::growth ? exp(recorder.input(Op::log_return, asset) + shift) : recorder.input(op, asset) + shift;
  });
  const Code& code = event.code();
  event.keep_payments(results);
  if (code.value == Instruction::none) return event.finish(results, {});
  const Expr plain = code.control != Instruction::none ? results[code.plain_value] : *event.value(results);
  const Expr value = plain * event.state(states.weight);
  if (code.fault == Instruction::none) return event.finish(results, value);
  event.finish(results, select(results[code.fault], not_a_number(), value), results[code.fault]);
}

}  // namespace

TiltedTrade::TiltedTrade(const BookedTrade& booked, const MarketData& given, double elapsed) : trade(booked) {
  market.curves = given.curves;
  for (const u32 asset : trade.payoff.assets) market.assets.add(asset, given.assets[asset]).dividends.clear();
  trade.sampling.is_single = false;
  const std::size_t own_events = trade.payoff.events.size();
  PayoffBuilder builder(pool, trade.payoff, trade.level);
  const Plan untilted(with_draws(paths_of(trade, given, elapsed), {}), given, {&trade.payoff});
  const ShiftStates states = add_tilt(trade.tails, untilted.batch(), *trade.correlation, builder);
  Payoff& payoff = trade.payoff = std::move(builder).finish();
  for (std::size_t which = 0; which < own_events; ++which) read_shifted(payoff.events[which], states, pool);
  read_shifted(payoff.settlement, states, pool);
  for (Column& column : payoff.settlement.columns) {
    if (column.kind == Column::Kind::control_weight) column.kind = Column::Kind::time;
  }
  const auto added = payoff.events.begin() + static_cast<std::ptrdiff_t>(own_events);
  std::rotate(payoff.events.begin(), added, added + 1);
  first_shift = states.first_shift;
  weight = states.weight;
}

}  // namespace lockstep
