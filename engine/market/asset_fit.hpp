// An asset's fits to its quotes.
#pragma once

#include "engine/calibration/calibrator.hpp"
#include "engine/market/asset_data.hpp"

namespace lockstep {

struct AssetFit {
  VolQuotes quotes;
  ModelToFit model;  // as it was before the fit
  // It has one of these, or both.
  Known<LocalVolFit> local_vol = {};
  Known<ParameterFit> parameters = {};
  std::vector<Misfit> misfits = {};  // in order of time; a bump has none
  Change change = Change::none;      // that it was made for

  const std::vector<double>& model_vols() const {
    return local_vol.fit ? local_vol.fit->model_vols : parameters.fit->model_vols;
  }
};

// The sheet's points on the asset's forwards.
VolQuotes vol_quotes_of(const AssetInputs& inputs, const AssetData& asset);

// Given the rest of the asset, fits its model, or keeps the fit that it had. Writes the parameters into the inputs,
// and any local vol into `checked`.
std::shared_ptr<const AssetFit> fit_asset(AssetInputs& inputs, bool has_local_vol, const AssetData& asset,
                                          const Recheck& recheck, CheckedQuotes& checked);

// As Diffusion's. Any particles go on to the next quoted expiry, and are judged against its quotes.
std::size_t extend_tables(AssetData& asset, double end);

}  // namespace lockstep
