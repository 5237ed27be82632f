// A job is checked without an engine, and so without its threads, its GPU and its earlier fits. Until here, an asset
// with quotes has only a stand-in for its model.
#include "engine/book/fitted_book.hpp"

#include <algorithm>

#include "engine/book/joint_paths.hpp"

namespace lockstep {

bool needs_calibrator(const Book& book) {
  if (book.later) return true;
  for (u32 i = 0; i < book.market.names->size(); ++i) {
    const AssetData& asset = book.market.assets[i];
    if (asset.awaits_fit() || (!book.scenarios.empty() && asset.diffusion->surface() != nullptr)) return true;
  }
  return false;
}

MarketData fit_market(const MarketData& market, std::span<const u32> assets, const Calibrator& calibrator,
                      ThreadPool& threads, Progress& progress) {
  MarketData fitted = market;
  fitted.calibrator = &calibrator;
  const auto fit_one = [&](std::size_t i) {
    const AssetData& checked = market.assets[assets[i]];
    Faults faults;
    AssetData& asset = fitted.assets[assets[i]] =
        check_asset(checked.name, *checked.inputs, market, Place(faults, checked.place), {.calibrator = &calibrator});
    asset.unit_slips = checked.unit_slips;
  };
  threads.for_each(assets.size(), fit_one, progress);
  return fitted;
}

std::shared_ptr<const Book> fit_book(const Book& book, const Calibrator& calibrator, ThreadPool& threads,
                                     Progress& progress) {
  std::map<u32, double> horizons;
  for (const BookedTrade& trade : book.trades) note_horizons(trade, horizons);
  for (const BookedSet& set : book.netting_sets()) {
    for (const u32 asset : joint_market_assets(set, book)) horizons.try_emplace(asset, 0);
  }
  std::vector<u32> assets;
  for (const auto& [asset, horizon] : horizons) {
    if (book.market.assets[asset].awaits_fit()) assets.push_back(asset);
  }
  MarketData market = fit_market(book.market, assets, calibrator, threads, progress);
  for (const u32 asset : assets) market.assets[asset].horizon = horizons[asset];
  return book_again(book, std::move(market));
}

}  // namespace lockstep
