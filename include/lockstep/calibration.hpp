// What fitting a job's assets to their quotes gives. docs/quotes.md has the details. Vols and their errors are shares
// of 1, so 0.01 is a point.
#pragma once

#include "lockstep/market.hpp"
#include "lockstep/results.hpp"

namespace lockstep {

// A row of an asset's quotes, or a cell of its surface. An FX row gives one for each of its strikes.
struct FittedQuote {
  std::size_t row = 0;  // from 0; a surface's cells count along its rows
  Time expiry = {};
  std::optional<double> strike = {};
  std::optional<Option> option = {};
  std::string pillar = {};  // of an FX smile, like "25 put"

  std::string dropped = {};  // the reason, if it was; it then has none of the rest
  double time = 0;           // to the expiry
  double market_vol = 0, model_vol = 0;
  std::optional<double> bid_vol = {}, ask_vol = {};
  std::optional<bool> is_inside_spread = {};  // the model, if the quote has one and is out of the money
  bool is_stale = false;                      // far off the line of its neighbours, and so given no weight
  double arbitrage = 0;                       // by how much its vol would have to move to have none
};

struct FittedForward {
  Time expiry = {};
  double time = 0;
  double forward = 0;
};

struct AssetCalibration {
  Model parameters = {};
  std::vector<std::string> fitted = {};      // the keys of those that were
  double rms_error = 0, max_error = 0;       // of the quotes that are neither dropped nor stale
  std::optional<double> inside_spread = {};  // the share of those with a bid and an ask that are out of the money
  std::vector<FittedForward> forwards = {};
  std::vector<FittedQuote> quotes = {};  // in order of row
  std::vector<std::string> ignored_columns = {};
  std::vector<std::string> warnings = {};
};

// The vol of a short rate up to a swaption's expiry, at which the model meets that quote exactly.
struct FittedRateVol {
  Time expiry = {};
  double time = 0;
  double vol = 0;
};

struct Calibration {
  std::map<std::string, AssetCalibration> assets;  // those with quotes or a surface
  std::string digest = {};                         // SHA-256 of their numbers and of any leverage, in hexadecimal
  Run run = {};
  std::map<std::string, std::vector<FittedRateVol>> rate_vols = {};  // by currency, in the order of its swaptions
};

struct CalibrationReport {
  Calibration calibration;
  std::string html;
};

}  // namespace lockstep
