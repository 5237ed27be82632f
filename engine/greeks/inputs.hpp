// The numbers of the market that a trade may depend on.
#pragma once

#include "engine/book/shift.hpp"

namespace lockstep {

struct Input {
  std::string place;
  double step;
  Shift perturbation;  // by that step
  std::optional<u32> asset = {};
  NumberRole role = {};
  bool is_always_listed = false;
  Greek greek = Greek::inputs;  // for another, `place` is what it is by
};

// Each in the order of the job's keys.
std::vector<Input> rate_inputs(const MarketData& market, u32 currency);
std::vector<Input> asset_inputs(const MarketData& market, u32 asset);
Input correlation_input(const MarketData& market, u32 first, u32 second);
Input first_order_input(Greek greek, const MarketData& market,
                        u32 which);  // delta or vega by an asset, or rho by a currency

inline std::string spot_place(const std::string& asset) { return "market.assets." + asset + ".spot"; }

// One that a path has no usable derivative by, so that it is bumped instead.
struct BumpedInput {
  std::string place, key;  // the key is within the model
  double step;             // it may be below 0
  bool is_two_sided;       // a step the other way stays in range
};

// For a trade that ends at `end`.
std::vector<BumpedInput> bumped_inputs(const AssetData& asset, double end);

}  // namespace lockstep
