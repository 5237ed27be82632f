// What an asset is made from, in the form that scenarios and bumps move.
#pragma once

#include <memory>

#include "engine/market/quote_sheet.hpp"
#include "lockstep/market.hpp"
#include "numerics/format.hpp"

namespace lockstep {

struct ShortRateInputs {
  u32 currency;
  HullWhite model;
};

// Its first check turns `quotes` into the fields below, at the job's own spot and rates. From then on they stay at
// their strikes and keep their vols and yields. A fit writes its parameters into the model.
struct AssetInputs : Asset {
  std::shared_ptr<const QuoteSheet> sheet = {};
  std::vector<double> vols = {};           // of the sheet's points, in order
  std::vector<Dated> implied_yields = {};  // by parity; they take the place of the dividend yield
  std::vector<std::string> fitted_keys = {};
  bool has_floored_vols = false;                   // see add_to_vols
  double delay = 0;                                // in years: see CheckedQuotes
  std::optional<ShortRateInputs> short_rate = {};  // in place of all the rest: see short_rate.hpp

  void take(QuoteSheet checked) {
    for (const QuotedSmile& smile : checked.smiles) {
      for (const QuotePoint& point : smile.points) vols.push_back(point.vol);
    }
    sheet = std::make_shared<const QuoteSheet>(std::move(checked));
  }
};

}  // namespace lockstep
