// An asset's vols by expiry and strike, whichever form its inputs give them in.
#pragma once

#include "engine/market/asset_data.hpp"

namespace lockstep {

class SmileTable {
 public:
  // Of the vols that vega moves. `clock` is the one that the inputs are read by.
  SmileTable(const AssetInputs& inputs, const Clock& clock);

  bool empty() const { return smiles_.empty(); }  // none of them has an expiry

  // Linear in the strike, and in variance times time between expiries. Beyond its strikes, a smile has the shape of
  // the next one that reaches further. Beyond all the quotes, the nearest vol holds.
  double vol(double time, double strike) const;

 private:
  struct Smile {
    double time;
    std::vector<TimedValue> vols = {};  // by strike

    double nearest_strike(double strike) const { return std::clamp(strike, vols.front().time, vols.back().time); }
  };

  double smile_vol(std::size_t smile, double strike) const;

  std::vector<Smile> smiles_;  // in order of time
};

// Of points in order. Beyond them, the nearest value holds.
double interpolated(std::span<const TimedValue> points, double at);

}  // namespace lockstep
