// Inputs keep their times, which an advanced clock reads as nearer. What has been passed is dropped.
#include "engine/market/roll.hpp"

#include "engine/market/model_parameters.hpp"
#include "engine/market/parity.hpp"
#include "engine/market/short_rate.hpp"
#include "engine/market/smile_table.hpp"
#include "models/model_keys.hpp"

namespace lockstep {
namespace {

// Of a quote's vol, where calendar arbitrage would leave it no variance.
constexpr double least_vol_share = 0.1;

bool is_passed(const Time& time, const Clock& later) { return !is_future(later.years(time)); }

// A far pillar keeps the forwards after the last one.
void roll_pillars(std::vector<Dated>& pillars, const Curve& curve, const Clock& later) {
  std::erase_if(pillars, [&](const Dated& pillar) { return is_passed(pillar.time, later); });
  const auto is_far = [&](const Dated& pillar) {
    return later.years(pillar.time) > limits::years - later.elapsed() - 1;
  };
  if ((pillars.empty() || curve.pillars().size() > 1) && std::ranges::none_of(pillars, is_far))
    pillars.push_back({limits::years});
  for (auto& [time, average] : pillars) {
    const double left = later.years(time);
    average = curve.integral(later.elapsed(), later.elapsed() + left) / left;
  }
}

void roll_vols(TermStructure& vols, const Clock& later) {
  auto* pillars = std::get_if<std::vector<Dated>>(&vols);
  // A vol below 0 must still be refused.
  if (pillars == nullptr || std::ranges::min(*pillars, {}, &Dated::value).value < 0) return;
  Faults checked_later(0);
  roll_pillars(*pillars, check_variance(vols, later.advanced(0), Place(checked_later, "")), later);
  for (Dated& pillar : *pillars) pillar.value = sqrt(max(pillar.value, 0.0));
}

// Each strike loses its own variance up to the later time. If every expiry is passed, the last keeps its tenor.
class SmileRoll {
 public:
  SmileRoll(const AssetInputs& inputs, const Clock& later) : table_(inputs, later.advanced(0)), later_(later) {}

  void roll(Surface& surface) const {
    Surface left = {.strikes = surface.strikes};
    std::size_t last = 0;
    for (std::size_t i = 0; i < surface.expiries.size(); ++i) {
      const double time = later_.years(surface.expiries[i]);
      if (time > later_.years(surface.expiries[last])) last = i;
      if (!is_future(time)) continue;
      left.expiries.push_back(surface.expiries[i]);
      std::vector<double>& row = left.vols.emplace_back(surface.vols[i]);
      for (std::size_t j = 0; j < row.size(); ++j) row[j] = forward_vol(row[j], time, surface.strikes[j]);
    }
    if (left.vols.empty())
      left = {{later_.years(surface.expiries[last]) + 2 * later_.elapsed()}, surface.strikes, {surface.vols[last]}};
    surface = std::move(left);
  }

  void roll_sheet(AssetInputs& inputs) const {
    QuoteSheet sheet = *inputs.sheet;
    const bool passes_all = !is_before(later_.elapsed(), sheet.smiles.back().time);
    std::vector<double> vols;
    const double* vol = inputs.vols.data();
    for (QuotedSmile& smile : sheet.smiles) {
      const bool keeps_tenor = passes_all && &smile == &sheet.smiles.back();
      if (!keeps_tenor) smile.time -= later_.elapsed();
      for (const QuotePoint& point : smile.points) {
        if (is_future(smile.time)) vols.push_back(keeps_tenor ? *vol : forward_vol(*vol, smile.time, point.strike));
        ++vol;
      }
    }
    std::erase_if(sheet.smiles, [](const QuotedSmile& smile) { return !is_future(smile.time); });
    inputs.sheet = std::make_shared<const QuoteSheet>(std::move(sheet));
    inputs.vols = std::move(vols);
  }

 private:
  double forward_vol(double vol, double left, double strike) const {
    if (vol <= 0) return vol;
    const double passed = table_.vol(later_.elapsed(), strike);
    const double variance = vol * vol + (vol * vol - passed * passed) * (later_.elapsed() / left);
    return sqrt(max(variance, least_vol_share * vol * least_vol_share * vol));
  }

  SmileTable table_;
  const Clock& later_;
};

// It keeps the vols that its swaptions gave.
void roll_short_rate(AssetInputs& inputs, const MarketData& before, const Clock& later) {
  HullWhite& model = inputs.short_rate->model;
  if (!model.swaptions.empty()) {
    Faults faults;
    const AssetData fitted = check_short_rate(inputs, before, Place(faults, ""));
    if (!faults.empty()) return;  // the later check reports that
    model.swaptions.clear();
    auto& pillars = model.vol.emplace<std::vector<Dated>>();
    for (const auto [time, vol] : rate_model_of(fitted).vols()) pillars.push_back({time, vol});
  }
  auto* pillars = std::get_if<std::vector<Dated>>(&model.vol);
  if (pillars == nullptr) return;
  const double last = std::ranges::max(*pillars, {}, [&](const Dated& vol) { return later.years(vol.time); }).value;
  std::erase_if(*pillars, [&](const Dated& vol) { return is_passed(vol.time, later); });
  if (pillars->empty()) model.vol = last;
}

void retime(Time& time, const Clock& own, const Clock& advanced) {
  if (!std::holds_alternative<Date>(time.value)) time = own.years(time) + advanced.elapsed();
}

void retime(std::vector<Dated>& dated, const Clock& own, const Clock& advanced) {
  for (Dated& one : dated) retime(one.time, own, advanced);
}

}  // namespace

double check_advance(const Time& advance, const Clock& clock, const Place& place) {
  const double years = clock.years(advance, place);
  if (is_past(years)) place.fail("{} is before today", shown_time(advance));
  return years;
}

std::string doubt_about_advance(const Time& advance) {
  const double* years = std::get_if<double>(&advance.value);
  if (years == nullptr || *years < 1) return "";
  return fmt::format("advance is {0} in years; for days write {0}D, and for years {0}Y", shown(*years));
}

void roll_rates(TermStructure& rates, const Clock& later) {
  Faults checked_already(0);
  if (auto* pillars = std::get_if<std::vector<Dated>>(&rates); pillars != nullptr && later.elapsed() > 0)
    roll_pillars(*pillars, check_rates(rates, later.advanced(0), Place(checked_already, "")), later);
}

void roll_market(MarketData& market, double years, const MarketData& unshifted, Faults& faults) {
  market.clock = market.clock.advanced(years);
  const auto currencies = std::make_shared<Currencies>(*market.currencies);
  for (u32 i = 0; i < currencies->size(); ++i) {
    CurrencyData& currency = (*currencies)[i];
    currency.clock = currency.clock.advanced(years);
    for (TimedValue& fixing : currency.fixings) fixing.time -= market.clock.elapsed();
    auto& [quotes, curve, at_origin] = market.curves[i];
    roll_rates(quotes, market.clock);
    curve = check_rates(quotes, market.clock, Place(faults, currency.place)["rate"]);
    at_origin = unshifted.rate(i);
  }
  market.currencies = currencies;
}

bool keeps_tenors(const AssetInputs& inputs) { return inputs.sheet && !has_local_vol(inputs.model); }

void roll_inputs(AssetInputs& inputs, const MarketData& before, const Clock& later) {
  if (inputs.short_rate) return roll_short_rate(inputs, before, later);
  const Clock& clock = before.clock;
  roll_rates(inputs.dividend_yield, later);
  if (inputs.quanto) roll_rates(inputs.quanto->rate, later);
  if (Faults checked_already(0); !inputs.implied_yields.empty())
    roll_pillars(inputs.implied_yields, implied_yield_curve(inputs.implied_yields, clock, {checked_already, ""}),
                 later);
  // The spot stays, so there was no drop.
  std::erase_if(inputs.dividends,
                [&](const Dated& cash) { return is_future(clock.years(cash.time)) && is_passed(cash.time, later); });
  if (inputs.sheet && !keeps_tenors(inputs)) SmileRoll(inputs, later).roll_sheet(inputs);
  each_parameter(inputs.model, [&]<class Value>(const std::string&, const ParameterTraits&, Value& value) {
    if constexpr (std::is_same_v<Value, TermStructure>) roll_vols(value, later);
    if constexpr (std::is_same_v<Value, Surface>) {
      if (!value.vols.empty()) SmileRoll(inputs, later).roll(value);
    }
  });
}

void retime(TermStructure& quotes, const Clock& own, const Clock& advanced) {
  if (auto* pillars = std::get_if<std::vector<Dated>>(&quotes)) retime(*pillars, own, advanced);
}

void retime(AssetInputs& inputs, const Clock& own, const Clock& advanced) {
  if (inputs.short_rate) {
    retime(inputs.short_rate->model.vol, own, advanced);
    for (SwaptionQuote& quote : inputs.short_rate->model.swaptions) retime(quote.expiry, own, advanced);
  }
  retime(inputs.dividend_yield, own, advanced);
  if (inputs.quanto) retime(inputs.quanto->rate, own, advanced);
  for (std::vector<Dated>* dated : {&inputs.fixings, &inputs.dividends, &inputs.implied_yields})
    retime(*dated, own, advanced);
  each_parameter(inputs.model, [&]<class Value>(const std::string&, const ParameterTraits&, Value& value) {
    if constexpr (std::is_same_v<Value, TermStructure>) retime(value, own, advanced);
    if constexpr (std::is_same_v<Value, Surface>) {
      for (Time& expiry : value.expiries) retime(expiry, own, advanced);
    }
  });
}

}  // namespace lockstep
