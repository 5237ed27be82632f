// Books some trades again, on a market whose quotes have moved.
#pragma once

#include <atomic>

#include "engine/book/book.hpp"
#include "engine/market/model_parameters.hpp"

namespace lockstep {

// Keeps the shifted assets that took long to make, for the next trades on them. Any thread may use it.
class ShiftedAssets {
 public:
  // Several may share `bytes_left`. Once that is spent they keep nothing more.
  explicit ShiftedAssets(std::atomic<std::int64_t>& bytes_left) : bytes_left_(bytes_left) {}

  std::shared_ptr<const AssetData> find(u32 asset, const std::function<AssetData()>& make);

 private:
  std::atomic<std::int64_t>& bytes_left_;
  std::mutex mutex_;
  std::map<u32, std::shared_ptr<const AssetData>> kept_;
};

struct Shift {
  struct Pair {
    u32 first, second;
    double amount;
  };

  Change size = Change::bump;
  std::map<u32, std::function<void(AssetInputs&)>> assets = {};   // by position in the market
  std::map<u32, std::function<void(TermStructure&)>> rates = {};  // by currency
  std::optional<Pair> correlation = {};
  bool splits_ties = false;                    // see TieWidths::kink; a perturbation always does
  bool keeps_fits = false;                     // see Recheck; likewise
  std::shared_ptr<ShiftedAssets> kept = {};    // if there is one, the shift is only ever of one market
  std::map<u32, double> reporting_spots = {};  // relative moves, by pair; Greeks allow for these themselves
  std::vector<u32> more_assets = {};           // that the shifted market is to have besides its trades'

  // The rest are for scenarios and the steps of a P&L.
  std::function<void(MarketData&)> market = {};  // moves its correlations or its currencies
  std::optional<double> advance = {};            // in years; time passes after the other moves
  bool is_observed = false;                      // the spots are a day's own, so what is set today takes them
  bool has_new_quotes = false;                   // no fit starts from the one before
};

// Of all of one currency's rates.
inline Shift rate_shift(u32 currency, double amount) {
  return {.rates = {{currency, [=](TermStructure& rates) { add_to(rates, amount); }}}};
}

// One that the shift moves, as `rebook` would have it.
std::shared_ptr<const AssetData> shifted_asset(const MarketData& from, u32 asset, const Shift& shift);

// The trades keep their steps and, but for what adjust(position in `trades`, trade) does, their sampling. `from` must
// outlive the result, whose market holds only their assets.
std::unique_ptr<Book> rebook(const Book& from, std::span<const std::size_t> trades, const Shift& shift,
                             const std::function<void(std::size_t, BookedTrade&)>& adjust = {});

}  // namespace lockstep
