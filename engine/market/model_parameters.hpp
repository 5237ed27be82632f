// A model's parameters, whatever the model: their checks, and ways to move them.
#pragma once

#include "engine/market/asset_data.hpp"

namespace lockstep {

// Given the rest of the asset, sets its diffusion, its jumps and its fit. `place` is the asset's. The inputs' sheet is
// missing if their quotes are faulty.
void check_model(AssetInputs& inputs, bool has_quotes, const Clock& clock, const Place& place, AssetData& asset,
                 const Recheck& recheck);

// Whether its vol depends on the price, so that it is fitted to any quotes as a function.
bool has_local_vol(const Model& model);
bool needs_particles(const Model& model);
bool has_random_vol(const Model& model);              // a local one too
bool is_fitted_to_quotes(const AssetInputs& inputs);  // in any part
const Surface* surface_of(const Model& model);        // or null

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

// Calls visit(vol, its expiry or null) for each number that vega moves: the quotes if anything is fitted to them, or
// else some of the model's. For a variance that is its root, and one below 0 leaves a negative variance.
void each_vol(AssetInputs& inputs, const std::function<void(double&, const Time*)>& visit);

// To each of those. A scenario may take a few of a smile's vols below 0, and they then stay at a floor.
void add_to_vols(AssetInputs& inputs, const std::function<double(const Time* expiry)>& amount_at);

bool has_vol_curve(const AssetInputs& inputs);  // its model's `vol` is given, as a number or by time
void give_vol_pillars(AssetInputs& inputs, const std::vector<Dated>& pillars);  // at their times, if it is a number

// Multiplies the strikes of its quotes or its surface.
void scale_strikes(AssetInputs& inputs, double factor);

void add_to(TermStructure& quotes, double amount);

}  // namespace lockstep
