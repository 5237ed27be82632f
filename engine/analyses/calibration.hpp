// Fits a job's assets without pricing, and says how well each meets its quotes.
#pragma once

#include "engine/run/fitting.hpp"
#include "lockstep/calibration.hpp"

namespace lockstep {

// The market, with each asset that has quotes or a surface fitted and its tables made up to its last expiry.
MarketData calibrate_market(const Book& book, Fitting& fitting);

std::map<std::string, std::vector<FittedRateVol>> fitted_rate_vols(const MarketData& market);

// Of those, and of the assets with quotes or a surface that are fitted in the market. It has no run.
Calibration describe_fits(const MarketData& market, const JobSpec& spec);

// Of one of those.
AssetCalibration describe_fit(const AssetData& asset, const Asset& given, const Clock& clock);

}  // namespace lockstep
