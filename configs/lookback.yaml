# A live put that sells at the highest price, which has been 108 so far, and a call on the highest month-end.
valuation_date: 2026-06-15
market:
  rate: 3%
  assets:
    ACME: {spot: 100, dividend_yield: 1%, model: {type: black_scholes, vol: 25%}}
instruments:
  - {id: sell-high, type: lookback, option: put, strike: floating, expiry: 2026-12-18, monitoring: continuous,
     extreme: 108}
  - {id: month-ends, type: lookback, option: call, strike: 105, expiry: 2026-12-31,
     monitoring: {every: 1M, start: 2026-05-31, roll: modified_following}}
