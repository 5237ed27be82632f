# Trades in products of one's own: three from the library in products/, and one that is defined here.
valuation_date: 2026-06-15
market:
  rate: 3%
  assets:
    ACME: {spot: 100, dividend_yield: 1%, model: {type: black_scholes, vol: 25%}, fixings: {2026-03-16: 96}}
products:
  - products/accumulator.yaml
  - products/snowball.yaml
  - products/shark_fin.yaml
  - strip:
      parameters: {strike: number, dates: schedule, size: 1}
      events:
        - {at: dates, do: "pay size * max(spot() - strike, 0)"}
simulation: {paths: 262_144}
instruments:
  - {id: strip, type: strip, strike: 105, dates: {every: 3M, end: 1Y}}
  - {id: zero cost, type: accumulator, start: 2026-06-15, expiry: 1Y, fixings: {every: 1W}, strike: 90, knock_out: 105,
     solve: {for: strike, price: 0}}
  - {id: snowball, type: snowball, start: 2026-06-15, expiry: 1Y, observations: {every: 1M}, monitoring: {every: 1W},
     coupon: 15%}
  - {id: live fin, type: shark_fin, start: 2026-03-16, expiry: 2027-03-16, barrier: 130%, rebate: 2%}
