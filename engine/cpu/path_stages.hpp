// The stages that move assets, for any lane type.
#pragma once

#include "engine/cpu/stages.hpp"
#include "models/asset.hpp"

namespace lockstep {

template <class Real>
struct PathStages {
  static constexpr u32 width = Lanes<Real>::width;

  static void fill(double* row, double value, u32 lanes) {
    for (u32 i = 0; i < lanes; i += width) store(row + i, given<Real>(value));
  }

  LOCKSTEP_INLINE static Real shock(const AssetNormals& normals, u64 first) {
    const auto normal = [&](u32 other) { return load<Real>(normals.of_assets[other] + first); };
    return lockstep::correlate<Real>(normals.factor, normals.asset, normal);
  }

  static const double* correlate(const AssetNormals& given_normals, u32 lanes) {
    const AssetNormals normals = given_normals;
    if (normals.asset == 0) return normals.of_assets[0];
    for (u32 i = 0; i < lanes; i += width) store(normals.room + i, shock(normals, i));
    return normals.room;
  }

  struct Others {
    LinkedRows rows;
    u64 lanes, first;

    LOCKSTEP_INLINE Real interest(u32 rate) const { return load<Real>(rows.interests + rate * lanes + first); }
    LOCKSTEP_INLINE Real deviation(u32 driver) const { return load<Real>(rows.deviations + driver * lanes + first); }
  };

  static void expect_deviations(const AssetShape& shape, const StepData& step, const double* rows, double* deviations,
                                u32 lanes) {
    for (u64 i = 0; i < lanes; i += width) {
      AssetPath<Real, Processes::most_states> path = {};
      for (u32 k = 0; k < shape.states(); ++k) path[k] = load<Real>(rows + u64{log_return_row + k} * lanes + i);
      store(deviations + i, expected_deviation<Processes::all>(shape, step, path));
    }
  }

  // What a loop does besides the diffusion.
  enum class Extras { none, interest, all };

  // Each process has a loop of its own, and a leaner one for the usual asset, which only diffuses. One without states
  // is so cheap that it has a third, for an asset that also earns a rate.
  template <u32 process = 0>
  static void advance(const ForwardStep& task) {
    const AssetShape& shape = task.shape;
    if (shape.process.index == process) {
      const bool is_plain = !shape.jumps && !shape.dividends && !shape.quanto && !task.keeps_bridge;
      if (is_plain && shape.links.key() == 0) return advance_as<process, Extras::none>(task);
      if constexpr (Processes::At<process>::dimensions.states == 0) {
        if (is_plain && shape.links.key() == Links{.earns = 1}.key())
          return advance_as<process, Extras::interest>(task);
      }
      return advance_as<process, Extras::all>(task);
    }
    if constexpr (process + 1 < Processes::size) advance<process + 1>(task);
  }

  template <u32 process, Extras extras>
  [[gnu::noinline]] static void advance_as(const ForwardStep& given_task) {
    constexpr u32 states = Processes::At<process>::dimensions.states;
    const ForwardStep task = given_task;  // so that the compiler sees that no store changes it
    AssetShape shape =
        extras == Extras::all ? task.shape : AssetShape{.process = {}, .links = {.earns = extras == Extras::interest}};
    shape.process = ProcessShape::of<Processes, process>();
    if (process != rate_process) shape.links.later_rates = 0;
    const u64 lanes = task.lanes;
    // A light step has registers to spare for its shock. Any other is faster with that in a loop of its own.
    constexpr bool is_light = process == rate_process || (states == 0 && !Processes::At<process>::dimensions.has_table);
    const double* const shocks = is_light ? nullptr : correlate(task.normals, task.lanes);
    const double* const own = task.normals.of_assets[task.normals.asset];
    for (u64 i = 0; i < lanes; i += width) {
      const auto row = [&](u64 which) { return task.rows + which * lanes + i; };
      AssetPath<Real, states> path;
      LOCKSTEP_UNROLL
      for (u32 k = 0; k <= states; ++k) path[k] = load<Real>(row(log_return_row + k));
      const auto normal = [&](u64 k) { return load<Real>(own + k * lanes + i); };
      const Real own_shock = is_light ? shock(task.normals, i) : load<Real>(shocks + i);
      lockstep::advance<1U << process>(shape, task.step, path, own_shock, normal, Others{task.others, lanes, i});
      LOCKSTEP_UNROLL
      for (u32 k = 0; k <= states; ++k) store(row(log_return_row + k), path[k]);
      if (process == rate_process) store(task.interest + i, interest_of(path));
      if (extras != Extras::all || !task.keeps_bridge) continue;
      store(row(bridge_start_row), path.bridge_start);
      store(row(bridge_end_row), path.bridge_end);
      store(row(bridge_variance_row), path.bridge_variance);
      store(row(bridge_skew_row), path.bridge_skew);
    }
  }

  static void clear_outside(const double* row, const double* range, double* flags, u32 lanes) {
    const Real low = given<Real>(range[0]);
    const Real high = given<Real>(range[1]);
    for (u32 i = 0; i < lanes; i += width)
      store(flags + i, load<Real>(flags + i) * apply<Op::within>(load<Real>(row + i), low, high));
  }
};

}  // namespace lockstep
