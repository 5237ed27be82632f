// A job's market, checked and with its times in years.
#pragma once

#include "engine/market/asset_data.hpp"
#include "engine/market/correlations.hpp"
#include "engine/market/currencies.hpp"

namespace lockstep {

// Assets by their position in the job's market, and then any random short rates. A shifted market has only those that
// its trades use.
class Assets {
 public:
  const AssetData& operator[](u32 position) const { return held_.at(position); }
  AssetData& operator[](u32 position) { return held_.at(position); }
  bool contains(u32 position) const { return held_.contains(position); }
  AssetData& add(u32 position, AssetData asset) { return held_.emplace(position, std::move(asset)).first->second; }

 private:
  std::unordered_map<u32, AssetData> held_;
};

struct RateCurve {
  TermStructure quotes;
  Curve curve;
  Curve at_origin = Curve();  // once the clock has been advanced: the job's own, with its times from then
};

struct MarketData {
  Clock clock;
  std::shared_ptr<const Currencies> currencies;
  std::vector<RateCurve> curves;                          // of each currency
  std::vector<Fault> faults;                              // that a shift of the rates has caused
  std::shared_ptr<const std::vector<std::string>> names;  // of all the job's assets, in order
  Assets assets;
  Correlations correlations;
  bool repair_correlation = false;
  bool is_observed = false;                // it is a later day's own, so it should have the fixings up to then
  bool may_have_unread_assets = false;     // it has none, and a fault: so no trade is blamed for wanting one
  const Calibrator* calibrator = nullptr;  // that has fitted its assets, and fits them again when they move

  const CurrencyData& currency(u32 index) const { return (*currencies)[index]; }
  const Curve& rate(u32 currency) const { return curves[currency].curve; }
  // The price at `start` of a zero bond. One on the way was set by the job's own curve.
  double forward_bond(u32 currency, double start, double end) const {
    if (!clock.is_on_the_way(start)) return rate(currency).discount(start, end);
    return curves[currency].at_origin.discount(start + clock.elapsed(), end + clock.elapsed());
  }
  bool should_have_fixing(double time) const { return is_observed && is_before(clock.origin(), time) && is_past(time); }
  u32 short_rate(u32 currency) const { return static_cast<u32>(names->size()) + currency; }  // its position

  std::optional<u32> find(std::string_view name) const;
  std::string unknown_asset(std::string_view name) const;  // the cause of a fault

  // These report a name that is unknown or repeated, and then give nothing.
  std::optional<u32> find(std::string_view name, const Place& place) const;
  std::optional<u32> find_asset_or_rate(std::string_view name, const Place& place) const;
  using Finder = std::optional<u32> (MarketData::*)(std::string_view, const Place&) const;
  std::vector<u32> find_all(const std::vector<std::string>& wanted, const Place& place,
                            Finder find_one = &MarketData::find) const;
};

bool has_quotes(const Market& market);
bool can_be_calibrated(const Market& market);  // with quotes, a surface or swaptions

// `job` is the place of the whole job. The result is sound only if no fault was reported.
MarketData check_market(const Market& market, std::optional<Date> valuation_date, const Place& job);

}  // namespace lockstep
