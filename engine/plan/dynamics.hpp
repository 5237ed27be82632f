// Turns the market's data on some assets into the numbers that their steps need.
#pragma once

#include "engine/market/market_data.hpp"
#include "engine/plan/batch.hpp"
#include "engine/plan/path_spec.hpp"

namespace lockstep {

// Given a batch with its layout and its steps' numbers still 0, writes the assets' part of its header, steps and
// tables.
void write_dynamics(const PathSpec& paths, const MarketData& market, bool may_share_tables, Batch& batch);

// Of a whole batch that shares its tables.
void set_digests(const PathSpec& paths, const MarketData& market, Batch& batch);

// One step of an asset's diffusion alone, without its jumps, quanto drift or dividend. It is for a process of at most
// one state and two normals.
struct StepInputs {
  double log_return = 0, state = 0, shock = 0, own_normal = 0;
};
struct DiffusedStep {
  double log_return, state;
  double variance;  // of the log return over the step
};
DiffusedStep diffuse_one(const Batch& batch, u32 asset, u32 step, const StepInputs& inputs);

}  // namespace lockstep
