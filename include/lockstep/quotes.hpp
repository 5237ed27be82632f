// An asset's European options as the market quotes them. docs/quotes.md has the details.
#pragma once

#include <string>

#include "lockstep/time.hpp"

namespace lockstep {

enum class Option { call, put };

struct Quote {
  Time expiry = {};

  // One of these two...
  std::optional<double> strike = {};
  std::optional<double> moneyness = {};  // the strike over the spot

  // ...and `vol`, or `option` with `price` or with `bid` and `ask`.
  std::optional<double> vol = {};
  std::optional<Option> option = {};
  std::optional<double> price = {}, bid = {}, ask = {};

  std::optional<double> weight = {};  // of its squared error in a fit; 1 if not given

  // Or else an FX smile: the delta-neutral vol, and the risk reversals and butterflies at deltas of 25 and perhaps 10.
  std::optional<double> atm = {};
  std::optional<double> rr25 = {}, bf25 = {}, rr10 = {}, bf10 = {};
};

struct Quotes {
  enum class Forwards { curves, parity };
  enum class Delta { spot, forward, spot_premium, forward_premium };
  enum class Strangle { market, smile };

  std::vector<Quote> rows = {};
  Forwards forwards = Forwards::curves;
  // FX rows need these two.
  std::optional<Delta> delta = {};
  std::optional<Strangle> strangle = {};
  std::vector<std::string> ignored_columns = {};  // of the file that the rows came from
};

}  // namespace lockstep
