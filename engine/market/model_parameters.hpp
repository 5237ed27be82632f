// A model's parameters, whatever the model: their checks, and ways to move them.
#pragma once

#include "engine/market/asset_data.hpp"

namespace lockstep {

// Given the rest of the asset, sets its diffusion, its jumps and its warning. `before` is as for check_asset.
void check_model(const Model& model, const Clock& clock, const Place& place, AssetData& asset, const AssetData* before);

// Calls visit(place, number) for each pillar, or for the one number.
void each_quote(TermStructure& quotes, const std::string& place,
                const std::function<void(const std::string&, double&)>& visit);

// How a derivative by one of a model's numbers may be had without setting the steps up again.
struct NumberRole {
  std::optional<u32> path_adjoint = {};  // its position among Dimensions::parameters, if it has one
  bool moves_only_tables = false;
};

// Calls visit(place, number, role). `place` is the model's.
void each_model_number(Model& model, const std::string& place,
                       const std::function<void(const std::string&, double&, NumberRole)>& visit);

// The parameter with a key like "rho" or "jumps.intensity", which must be a plain number.
double& model_number(Model& model, std::string_view key);

// Calls visit(vol) for each number that vega moves. For a variance that is its root, and one below 0 leaves a negative
// variance.
void each_vol(Model& model, const std::function<void(double&)>& visit);

void add_to(TermStructure& quotes, double amount);

}  // namespace lockstep
