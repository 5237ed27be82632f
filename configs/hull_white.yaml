# Random rates: a Bermudan swaption, a cap and a ten-year call, with the rate's vol fitted to swaptions.
market:
  currency: USD
  rate: {1Y: 4%, 5Y: 3.5%, 10Y: 3.8%}
  rate_model:
    type: hull_white
    reversion: 3%
    swaptions:
      - {expiry: 1Y, tenor: 9Y, vol: 98bp}
      - {expiry: 3Y, tenor: 7Y, vol: 95bp}
      - {expiry: 5Y, tenor: 5Y, vol: 92bp}
      - {expiry: 9Y, tenor: 1Y, vol: 88bp}
  assets:
    ACME: {spot: 100, dividend_yield: 1%, model: {type: black_scholes, vol: 20%}}
  correlation: [[ACME, USD, 0.3]]
instruments:
  - id: bermudan
    type: swaption
    exercise: {every: 1Y, end: 9Y}
    legs:
      - {notional: -100, rate: 3.8%, periods: {every: 1Y, end: 10Y}}
      - {notional: 100, rate: floating, periods: {every: 6M, end: 10Y}}
  - {id: cap, type: cap, notional: 100, strike: 4%, day_count: act/360, periods: {every: 3M, end: 5Y}}
  - {id: call, type: european, option: call, strike: 130, expiry: 10Y}
