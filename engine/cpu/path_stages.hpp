// The stages that move assets, run programs and sum values, for any lane type.
#pragma once

#include "engine/cpu/draw_stages.hpp"

namespace lockstep {

template <class Real>
struct PathStages {
  static constexpr u32 width = Lanes<Real>::width;

  static LOCKSTEP_INLINE Real at(Operand operand, u32 i) {
    return load<Real>(operand.values + (i & operand.index_mask));
  }

  static void correlate(const double* factor, u32 asset, const double* const* independent, double* shocks, u32 lanes) {
    for (u32 i = 0; i < lanes; i += width) {
      const auto normal = [&](u32 other) { return load<Real>(independent[other] + i); };
      store(shocks + i, lockstep::correlate<Real>(factor, asset, normal));
    }
  }

  static void advance(AssetShape shape, const double* step, const double* tables, double* asset, const double* shocks,
                      const double* own, bool keep_bridge, u32 lanes) {
    constexpr decltype(&advance) loops[] = {advance_as<Diffusion::black_scholes>, advance_as<Diffusion::local_vol>,
                                            advance_as<Diffusion::heston>};
    loops[static_cast<u32>(shape.diffusion)](shape, step, tables, asset, shocks, own, keep_bridge, lanes);
  }

  template <Diffusion diffusion>
  static void advance_as(AssetShape shape, const double* step, const double* tables, double* asset,
                         const double* shocks, const double* own, bool keep_bridge, u32 lanes) {
    shape.diffusion = diffusion;  // so that the loop holds one model
    for (u32 i = 0; i < lanes; i += width) {
      const auto row = [&](u64 which) { return asset + which * lanes + i; };
      AssetPath<Real> path;
      path.log_return = load<Real>(row(log_return_row));
      if (diffusion == Diffusion::heston) path.variance = load<Real>(row(variance_row));
      const auto normal = [&](u64 factor) { return load<Real>(own + factor * lanes + i); };
      lockstep::advance(shape, step, tables, path, load<Real>(shocks + i), normal);
      store(row(log_return_row), path.log_return);
      if (diffusion == Diffusion::heston) store(row(variance_row), path.variance);
      if (!keep_bridge) continue;
      store(row(bridge_start_row), path.bridge_start);
      store(row(bridge_end_row), path.bridge_end);
      store(row(bridge_variance_row), path.bridge_variance);
      store(row(bridge_skew_row), path.bridge_skew);
    }
  }

  static LOCKSTEP_INLINE Operand input(const Frame& frame, const Invocation& call, Op op, u64 which, double* spare) {
    const u64 lanes = frame.lanes;
    const auto row = [](const double* values) { return Operand{values, ~0U}; };
    const auto asset = [&](u64 part) { return frame.assets + (which * asset_rows + part) * lanes; };
    const auto repeated = [&](double value) {
      store(spare, Real(value));
      return Operand{spare, 0};
    };
    switch (op) {
      case Op::literal: return repeated(static_cast<double>(which));
      case Op::constant: return repeated(call.constants[which]);
      case Op::column: return repeated(call.columns[which]);
      case Op::state: return row(call.states + which * lanes);
      case Op::draw: return row(frame.draws + which * lanes);
      case Op::log_spot: return repeated(frame.starts[which].log_spot);
      case Op::log_return: return row(asset(log_return_row));
      case Op::bridge_start: return row(asset(bridge_start_row));
      case Op::bridge_end: return row(asset(bridge_end_row));
      case Op::bridge_variance: return row(asset(bridge_variance_row));
      case Op::bridge_skew: return row(asset(bridge_skew_row));
      case Op::growth: break;
      default: return repeated(frame.starts[which].spot);
    }
    double* growths = asset(growth_row);
    if (!frame.grown[which]) {
      const AssetShape shape = frame.shapes[which];
      const double* log_returns = asset(log_return_row);
      for (u32 i = 0; i < lanes; i += width) store(growths + i, growth(shape, load<Real>(log_returns + i)));
      frame.grown[which] = true;
    }
    return row(growths);
  }

  static void interpret(const Frame& frame, const Invocation& call) {
    for (u64 n = 0; n < call.count; ++n) {
      const Instruction& instruction = call.instructions[n];
      double* out = frame.temporaries + n * frame.lanes;
      if (operand_count(instruction.op) == 0) {
        frame.results[n] = input(frame, call, instruction.op, instruction.operands[0], out);
        continue;
      }
      const bool stores = instruction.stores != Instruction::none;
      if (stores) out = call.states + u64{instruction.stores} * frame.lanes;
      frame.results[n] = dispatch(instruction.op, [&]<Op op>() {
        const Operand a = frame.results[instruction.operands[0]];
        const Operand b = operand_count(op) > 1 ? frame.results[instruction.operands[1]] : a;
        const Operand c = operand_count(op) > 2 ? frame.results[instruction.operands[2]] : a;
        // What is the same in every lane is worked out for one vector only.
        const u32 index_mask = stores ? ~0U : a.index_mask | b.index_mask | c.index_mask;
        const u32 lanes = index_mask != 0 ? frame.lanes : width;
        double* const to = out;
        for (u32 i = 0; i < lanes; i += width) store(to + i, apply<op>(at(a, i), at(b, i), at(c, i)));
        return Operand{to, index_mask};
      });
    }
  }

  template <class Lane>
  static LOCKSTEP_INLINE void add_value(Lane value, double anchor, double* sums, u64 lanes) {
    Sums<Lane> lane = {load<Lane>(sums), load<Lane>(sums + lanes)};
    lane.add(value - anchor);
    store(sums, lane.deviations);
    store(sums + lanes, lane.squares);
    store(sums + 2 * lanes, load<Lane>(sums + 2 * lanes) + select(value == 0.0, 0.0, 1.0));
  }

  static void accumulate(Operand values, bool twins, double anchor, u32 valid, double* sums, u32 lanes) {
    const auto add = [&](u32 i, const auto& value_at) {
      add_value(twins ? pair_mean(value_at(i), value_at(lanes + i)) : value_at(i), anchor, sums + i, lanes);
    };
    u32 i = 0;
    for (; i + width <= valid; i += width) add(i, [&](u32 k) { return at(values, k); });
    for (; i < valid; ++i) add(i, [&](u32 k) { return values.values[k & values.index_mask]; });
  }

  template <u32 count = chunk_lanes>
  static LOCKSTEP_INLINE double tree_sum(const double* values) {
    if constexpr (count == 1) {
      return values[0];
    } else {
      double halved[count / 2];
      for (u32 i = 0; i < count / 2; ++i) halved[i] = values[i] + values[i + count / 2];
      return tree_sum<count / 2>(halved);
    }
  }

  static void tally(double* sums, u64 first_chunk, Tally& tally, u32 lanes) {
    for (u32 i = 0; i < lanes; i += chunk_lanes) {
      tally.add_chunk(first_chunk + i / chunk_lanes, {tree_sum(sums + i), tree_sum(sums + lanes + i)});
      tally.paid += static_cast<u32>(tree_sum(sums + u64{2} * lanes + i));
    }
    for (u32 i = 0; i < 3 * lanes; i += width) store(sums + i, Real(0.0));
  }
};

template <class Real>
inline constexpr Stages stages_for = {
    DrawStages<Real>::jump_mrg,
    DrawStages<Real>::draw_mrg,
    DrawStages<Real>::draw_philox,
    {DrawStages<Real>::jump_twister, DrawStages<Real>::draw_twister},
    {DrawStages<Real>::jump_twister, DrawStages<Real>::draw_twister},
    DrawStages<Real>::draw_sobol,
    DrawStages<Real>::mirror,
    PathStages<Real>::correlate,
    PathStages<Real>::advance,
    PathStages<Real>::interpret,
    PathStages<Real>::accumulate,
    PathStages<Real>::tally,
};

}  // namespace lockstep
