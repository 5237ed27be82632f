// A row that is malformed is a fault. One that only says nothing of use is dropped.
#include "engine/market/quote_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "engine/calibration/vol_quotes.hpp"
#include "engine/market/fx_quotes.hpp"
#include "engine/market/parity.hpp"
#include "engine/market/stale_quotes.hpp"
#include "models/common/black.hpp"

namespace lockstep {
namespace {

// With so many quotes out of the money on one side of the forward, those in the money there are not needed.
constexpr std::ptrdiff_t enough_out_of_the_money = 3;

constexpr double least_quoted_vol = 1e-4;

void check_option_row(const Quote& quote, double spot, const Place& place) {
  if (quote.strike.has_value() == quote.moneyness.has_value()) return place.fail("needs either strike or moneyness");
  const Place at = place[quote.strike ? "strike" : "moneyness"];
  at.positive(quote.strike.value_or(quote.moneyness.value_or(0)));
  if (abs(log(strike_of(quote, spot) / spot)) > 14) at.fail("is out of all proportion to the spot");
  const bool has_spread = quote.bid || quote.ask;
  if (int{quote.vol.has_value()} + int{quote.price.has_value()} + int{has_spread} > 1)
    return place.fail("needs only one of vol, price, and bid with ask; rename the columns that are not to be used");
  if ((quote.price || has_spread) && !quote.option) place["option"].fail("is required with a price: call or put");
  if (quote.vol) place["vol"].vol_of_vol(*quote.vol);
  for (const auto& [key, price] : {std::pair("price", quote.price), {"bid", quote.bid}, {"ask", quote.ask}}) {
    if (price) place[key].non_negative(*price);
  }
}

class QuoteRows {
 public:
  QuoteRows(const Quotes& quotes, const Clock& clock, const Place& place, const AssetData& asset)
      : quotes_(quotes), clock_(clock), place_(place), asset_(asset) {}

  std::vector<ExpiryRows> check() {
    std::vector<TimedValue> times;  // with the rows as their values
    for (std::size_t row = 0; row < quotes_.rows.size() && !place_.faults().full(); ++row) {
      const Quote& quote = quotes_.rows[row];
      const Place at = place_[row];
      const double time = clock_.years(quote.expiry, at["expiry"]);
      is_fx_row(quote) ? check_fx_row(quote, at) : check_option_row(quote, asset_.spot, at);
      if (quote.weight) at["weight"].within(*quote.weight, 0, 1e12);
      if (!is_future(time) || quote.weight == 0) {
        drop(row, is_future(time) ? "its weight is 0" : "it has expired");
      } else {
        times.push_back({time, static_cast<double>(row)});
      }
    }
    check_conventions();
    std::ranges::stable_sort(times, {}, &TimedValue::time);
    std::vector<ExpiryRows> expiries;
    for (const auto [time, value] : times) {
      const auto row = static_cast<std::size_t>(value);
      if (expiries.empty() || is_before(expiries.back().time, time))
        expiries.push_back({quotes_.rows[row].expiry, time});
      expiries.back().rows.push_back(row);
    }
    if (expiries.size() > limits::surface_side) place_.fail("there may be at most {} expiries", limits::surface_side);
    return expiries;
  }

  // Once the forwards are known.
  void add_smile(const ExpiryRows& expiry) {
    const double forward = asset_.forward(expiry.time);
    QuotedSmile smile = {expiry.expiry, expiry.time};
    for (const std::size_t row : expiry.rows) {
      if (place_.faults().full()) return;
      if (is_fx_row(quotes_.rows[row])) {
        add_fx_points(quotes_, row, asset_, place_[row], smile);
      } else if (const char* reason = add_point(row, forward, smile)) {
        drop(row, reason);
      }
    }
    drop_needless(forward, smile);
    if (smile.points.empty()) return;
    std::ranges::stable_sort(smile.points, {}, &QuotePoint::strike);
    mark_stale(smile.points);
    sheet_.smiles.push_back(std::move(smile));
  }

  QuoteSheet finish() && {
    std::ranges::sort(sheet_.dropped, {}, &DroppedQuote::row);
    if (sheet_.smiles.empty() && !sheet_.dropped.empty()) {
      std::vector<std::string> names(std::min<std::size_t>(quotes_.ignored_columns.size(), 20));
      for (std::size_t i = 0; i < names.size(); ++i) names[i] = in_quotes(quotes_.ignored_columns[i]);
      place_.fail("no quote can be used; the first is dropped since {}; {}", sheet_.dropped.front().reason,
                  names.empty()
                      ? "check the units"
                      : fmt::format("check the units, and the columns that are ignored: {}", fmt::join(names, ", ")));
    }
    scale_weights();
    doubt_units();
    for (const std::string& column : quotes_.ignored_columns) {
      if (const std::string hint = correction(as_keyword(column), {"weight", "rr10", "bf10"}); !hint.empty())
        place_.doubt(fmt::format("has a column {} that is ignored{}", in_quotes(column), hint));
    }
    return std::move(sheet_);
  }

 private:
  void drop(std::size_t row, const char* reason) { sheet_.dropped.push_back({row, reason}); }

  void check_conventions() const {
    const bool has_fx_rows = std::ranges::any_of(quotes_.rows, is_fx_row);
    if (has_fx_rows && !quotes_.delta)
      place_["delta"].fail("is required with FX rows: spot, forward, spot_premium or forward_premium");
    if (has_fx_rows && !quotes_.strangle) place_["strangle"].fail("is required with FX rows: market or smile");
    if (!has_fx_rows && (quotes_.delta || quotes_.strangle))
      place_[quotes_.delta ? "delta" : "strangle"].fail("is only for FX rows, which have atm, rr25 and bf25");
  }

  // Returns why it gives none, or null.
  const char* add_point(std::size_t row, double forward, QuotedSmile& smile) const {
    const Quote& quote = quotes_.rows[row];
    QuotePoint point = {row, strike_of(quote, asset_.spot), quote.vol.value_or(0), quote.weight.value_or(1)};
    if (!quote.vol) {
      if (const char* flaw = flaw_in_price(quote)) return flaw;
      const double guess = smile.points.empty() ? 0.2 : smile.points.back().vol;
      if (const char* flaw = imply_vols(quote, forward, smile.time, guess, point)) return flaw;
    }
    if (point.vol < least_quoted_vol) return "its vol is 0";
    if (time_value(log(point.strike / forward), point.vol * point.vol * smile.time) < least_time_value)
      return "it is too far from the money to be worth anything";
    smile.points.push_back(point);
    return nullptr;
  }

  const char* imply_vols(const Quote& quote, double forward, double time, double guess, QuotePoint& point) const {
    const double strike = point.strike / forward;
    const double sign = out_of_the_money(log(strike));
    point.is_in_the_money = (quote.option == Option::call) != (sign > 0);
    const auto time_value_of = [&](double price) {
      return price / (asset_.rate.discount(time) * forward) - (point.is_in_the_money ? abs(1 - strike) : 0);
    };
    const auto vol_of = [&](double price, double near) {
      return sqrt(implied_variance(1, strike, time_value_of(price), sign, near * near * time) / time);
    };
    const auto [bid, ask] = bid_and_ask(quote);
    if (time_value_of(bid) <= 0) return "it is priced at or below its intrinsic value";
    if (time_value_of(ask) >= black(1, strike, limits::vol * limits::vol * time, sign))
      return "it is priced above what any vol up to 500% gives";
    point.vol = vol_of((bid + ask) / 2, guess);
    if (quote.bid) point.spread = {vol_of(bid, point.vol), vol_of(ask, point.vol)};
    return nullptr;
  }

  // An option in the money says the same as the one out of it, less precisely, and it trades less.
  void drop_needless(double forward, QuotedSmile& smile) {
    std::set<double> covered;
    std::array<std::ptrdiff_t, 2> counts = {};  // below the forward, and above
    for (const QuotePoint& point : smile.points) {
      if (point.is_in_the_money) continue;
      ++counts.at(point.strike < forward ? 0 : 1);
      covered.insert(point.strike);
    }
    std::erase_if(smile.points, [&](const QuotePoint& point) {
      const bool has_enough = counts.at(point.strike < forward ? 0 : 1) >= enough_out_of_the_money;
      if (!point.is_in_the_money || !(has_enough || covered.contains(point.strike))) return false;
      drop(point.row, "it is in the money");
      return true;
    });
  }

  // To a mean of 1, so that only their ratios count.
  void scale_weights() {
    double count = 0;
    double total = 0;
    for (const QuotedSmile& smile : sheet_.smiles) {
      count += static_cast<double>(smile.points.size());
      for (const QuotePoint& point : smile.points) total += point.weight;
    }
    for (QuotedSmile& smile : sheet_.smiles) {
      for (QuotePoint& point : smile.points) point.weight = point.weight * count / total;
    }
  }

  // Wings may well be above 100%.
  void doubt_units() const {
    double lowest = infinity();
    for (const QuotedSmile& smile : sheet_.smiles)
      lowest = min(lowest, std::ranges::min(smile.points, {}, &QuotePoint::vol).vol);
    if (is_finite(lowest) && lowest > doubtful_vol) place_.doubt("has a lowest vol that " + percent_doubt(lowest));
  }

  const Quotes& quotes_;
  const Clock& clock_;
  const Place& place_;
  const AssetData& asset_;
  QuoteSheet sheet_;
};

}  // namespace

const char* flaw_in_price(const Quote& quote) {
  if (!quote.price && !quote.bid && !quote.ask) return "it has no vol and no price";
  const auto [bid, ask] = bid_and_ask(quote);
  if (bid == 0) return quote.price ? "its price is 0" : "it has no bid";
  if (ask == 0) return "it has no ask";
  return ask < bid ? "its bid is above its ask" : nullptr;
}

void check_forward(const AssetData& asset, double time, const Clock& clock, const Place& place) {
  if (deflated_forward(asset.deflated_dividends(), time) < 1e-3)
    place.fail("cash dividends leave nothing of the forward by {}", clock.describe(time));
}

void check_quotes(AssetInputs& inputs, const Clock& clock, const Place& place, AssetData& asset) {
  const Quotes quotes = *std::exchange(inputs.quotes, std::nullopt);
  if (quotes.rows.empty() || quotes.rows.size() > limits::quotes)
    return place.fail("there must be from 1 to {}", limits::quotes);
  QuoteRows rows(quotes, clock, place, asset);
  const std::vector<ExpiryRows> expiries = rows.check();
  if (!place.faults().empty()) return;
  if (quotes.forwards == Quotes::Forwards::parity) {
    inputs.implied_yields = imply_yields(quotes, expiries, asset, place["forwards"]);
    if (!place.faults().empty()) return;
    asset.yield = implied_yield_curve(inputs.implied_yields, clock, place);
  }
  if (!expiries.empty()) check_forward(asset, expiries.back().time, clock, place);
  for (std::size_t i = 0; i < expiries.size() && place.faults().empty(); ++i) rows.add_smile(expiries[i]);
  QuoteSheet sheet = std::move(rows).finish();
  if (!inputs.implied_yields.empty()) {
    if (const auto* yield = std::get_if<double>(&inputs.dividend_yield); yield == nullptr || *yield != 0)
      sheet.warnings.push_back(
          fmt::format("the dividend_yield of {} is not used, since parity gives its forwards", asset.name));
    const Time& last = inputs.implied_yields.back().time;
    if (place.faults().empty() && is_before(clock.years(last, place), sheet.smiles.back().time)) {
      sheet.warnings.push_back(fmt::format(
          "the forwards of {} after {} are extrapolated, since no later expiry has a call and a put at one strike",
          asset.name, shown_time(last)));
    }
  }
  if (place.faults().empty()) inputs.take(std::move(sheet));
}

}  // namespace lockstep
