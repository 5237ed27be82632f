// each_vol gives the vols of one expiry together.
#include "engine/greeks/vol_ladder.hpp"

#include <algorithm>
#include <utility>

#include "engine/market/asset_fit.hpp"

namespace lockstep {
namespace {

// Calls visit(vol, its expiry, how many other expiries came before that).
template <class Visit>
void each_counted_vol(AssetInputs& inputs, const Visit& visit) {
  std::optional<const Time*> last;
  std::size_t count = 0;
  each_vol(inputs, [&](double& vol, const Time* expiry) {
    if (const std::optional<const Time*> before = std::exchange(last, expiry); before && before != last) ++count;
    visit(vol, expiry, count);
  });
}

}  // namespace

VolLadder::VolLadder(const AssetData& asset, const Clock& clock)
    : is_fitted_at_once_(!asset.inputs->fitted_keys.empty()),
      minds_arbitrage_(!is_fitted_at_once_ || has_local_vol(asset.inputs->model)) {
  const auto widen = [&](double vol) {
    lowest_ = min(lowest_, vol);
    highest_ = max(highest_, vol);
  };
  const bool has_fitted_quotes = is_fitted_to_quotes(*asset.inputs);
  AssetInputs copy = *asset.inputs;
  each_counted_vol(copy, [&](double vol, const Time* expiry, std::size_t count) {
    if (!has_fitted_quotes) widen(vol);
    if (count < rungs_.size()) return;
    rungs_.push_back(expiry != nullptr ? Rung{to_string(*expiry), clock.years(*expiry)} : Rung{"", 0});
  });
  for (std::size_t i = 0; has_fitted_quotes && i < rungs_.size(); ++i) widen(asset.fit->quotes.smiles[i].vol_at(0));
  for (const Rung& rung : rungs_)
    ranks_.push_back(std::ranges::count_if(rungs_, [&](const Rung& other) { return other.time < rung.time; }));
  std::ranges::sort(rungs_, {}, &Rung::time);
}

std::size_t VolLadder::rungs_used(double end) const {
  const auto last = std::ranges::partition_point(rungs_, [&](const Rung& rung) { return is_before(rung.time, end); });
  return is_fitted_at_once_ || last == rungs_.end() ? rungs_.size() : last - rungs_.begin() + 1;
}

std::function<void(AssetInputs&)> VolLadder::shift(std::size_t first, std::size_t end, double amount) const {
  return [=, this](AssetInputs& inputs) {
    each_counted_vol(inputs, [&](double& vol, const Time*, std::size_t count) {
      if (ranks_[count] >= first && ranks_[count] < end) vol += amount;
    });
  };
}

}  // namespace lockstep
