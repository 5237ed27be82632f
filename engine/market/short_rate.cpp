// Checks a rate model, and fits its vol to swaptions one expiry at a time.
#include "engine/market/short_rate.hpp"

#include <numeric>

#include "engine/market/day_count.hpp"
#include "models/hull_white/swaption.hpp"
#include "models/list.hpp"

namespace lockstep {
namespace {

constexpr double doubtful_rate_vol = 0.05;

double check_rate_vol(double vol, const Place& place) {
  if (place.non_negative(vol) > limits::rate_vol) {
    place.fail("{} is above {}; this is a normal vol, and 100 basis points a year are written 1% or 100bp", vol,
               limits::rate_vol);
  } else if (vol > doubtful_rate_vol) {
    place.doubt(fmt::format("is {}; this is a normal vol, and 1% is 100 basis points a year", shown(vol)));
  }
  return vol;
}

std::vector<TimedValue> check_rate_vols(const TermStructure& vols, const Clock& clock, const Place& place) {
  if (const auto* flat = std::get_if<double>(&vols)) return {{limits::years, check_rate_vol(*flat, place)}};
  const auto& dated = std::get<std::vector<Dated>>(vols);
  for (const Dated& pillar : dated) check_rate_vol(pillar.value, place[to_string(pillar.time)]);
  return check_pillars(dated, &Place::finite, clock, place);
}

std::vector<FixedPayment> fixed_leg(const SwaptionQuote& quote, double expiry, const Curve& rate, const Clock& clock,
                                    const Place& place) {
  if (!is_future(clock.length(quote.tenor, place["tenor"]))) place["tenor"].fail("must be longer than 0");
  if (!place.faults().empty()) return {};
  const double end = clock.after(expiry, quote.tenor, 1, Roll::none);
  const std::vector<double> ends = clock.times(Every{quote.every}, expiry, end, place);
  if (ends.size() > limits::swaption_periods)
    place["every"].fail("a swaption may have at most {} payments", limits::swaption_periods);
  std::vector<FixedPayment> payments;
  payments.reserve(ends.size());
  for (double start = expiry; const double time : ends) {
    payments.push_back({.life = time - expiry,
                        .accrual = year_fraction(quote.day_count, std::exchange(start, time), time, clock),
                        .discount = rate.discount(expiry, time)});
  }
  return payments;
}

std::vector<TimedValue> fit_rate_vols(const HullWhite& model, const Curve& rate, const Clock& clock,
                                      const Place& place) {
  const std::vector<SwaptionQuote>& quotes = model.swaptions;
  if (quotes.size() > limits::surface_side) place.fail("there may be at most {}", limits::surface_side);
  std::vector<std::pair<double, std::size_t>> expiries;
  for (std::size_t i = 0; i < quotes.size() && !place.faults().full(); ++i) {
    expiries.emplace_back(clock.years(quotes[i].expiry, place[i]["expiry"]), i);
    if (!is_future(expiries.back().first)) place[i]["expiry"].fail("must be after today");
    check_rate_vol(place[i]["vol"].positive(quotes[i].vol), place[i]["vol"]);
    if (quotes[i].strike) place[i]["strike"].rate(*quotes[i].strike);
  }
  if (!place.faults().empty()) return {};
  std::ranges::sort(expiries);

  std::vector<TimedValue> vols;
  TimedValue variance = {0, 0};  // of x
  for (const auto& [expiry, i] : expiries) {
    if (!is_before(variance.time, expiry))
      place[i]["expiry"].fail("another swaption expires then, and one factor can meet only one; keep the closer hedge");
    const std::vector<FixedPayment> payments = fixed_leg(quotes[i], expiry, rate, clock, place[i]);
    if (!place.faults().empty()) return {};
    const std::optional<double> wanted =
        implied_rate_variance(payments, quotes[i].strike, expiry, quotes[i].vol, model.reversion);
    const double length = expiry - variance.time;
    const double added = wanted.value_or(0) - rate_variance_after(variance.value, model.reversion, 0, length);
    if (!wanted) place[i].fail("no vol of the rate gives this swaption's price; its strike may be too far out");
    if (wanted && added < 0) {
      place[i]["vol"].fail(
          "is too low: the earlier swaptions alone give this one a higher price; check it, or raise the reversion");
    }
    vols.push_back({expiry, sqrt(max(added, 0.0) / rate_variance_after(0, model.reversion, 1, length))});
    variance = {expiry, wanted.value_or(0)};
  }
  return vols;
}

}  // namespace

bool is_random(const HullWhite& model) {
  if (const auto* flat = std::get_if<double>(&model.vol)) return *flat != 0;
  return std::ranges::any_of(std::get<std::vector<Dated>>(model.vol), [](const Dated& vol) { return vol.value != 0; });
}

AssetData check_short_rate(AssetInputs inputs, const MarketData& market, const Place& place) {
  AssetData data;
  data.inputs = std::make_shared<AssetInputs>(std::move(inputs));
  const auto& [currency, model] = *data.inputs->short_rate;
  const CurrencyData& own = market.currency(currency);
  data.name = own.rate_name();
  data.place = place.path();
  data.currency = currency;
  data.spot = data.unshifted_spot = 1;
  data.process = ProcessShape::of<Processes, rate_process>();

  place["reversion"].within(model.reversion, limits::lowest_reversion, limits::highest_reversion);
  if (model.reversion >= 1) place["reversion"].doubt(percent_doubt(model.reversion));
  const bool has_vol = model.vol.index() != 0 || !std::isnan(std::get<double>(model.vol));
  if (has_vol != model.swaptions.empty())
    place["vol"].fail("{}", has_vol ? "cannot be given beside swaptions" : "is required, or swaptions to fit it to");
  std::vector<TimedValue> vols = has_vol ? check_rate_vols(model.vol, own.clock, place["vol"])
                                         : fit_rate_vols(model, market.rate(currency), own.clock, place["swaptions"]);
  const bool is_sound = !vols.empty() && abs(model.reversion) <= 2 * limits::highest_reversion;
  data.diffusion = OwnedDiffusion(is_sound ? std::make_unique<HullWhiteModel>(model.reversion, std::move(vols))
                                           : std::make_unique<HullWhiteModel>(0, std::vector<TimedValue>(1)));
  data.unit_slips = place.faults().take_unit_slips();
  return data;
}

}  // namespace lockstep
