# A swap on daily closes, three days old. A notional of 2,000,000 is about 9,200 for each vol point.
valuation_date: 2026-06-15
market:
  rate: 3%
  assets:
    ACME:
      spot: 100
      dividend_yield: 1%
      model: {type: heston, v0: 0.05, kappa: 2, theta: 0.06, sigma: 0.6, rho: -0.7}
      fixings: {2026-06-10: 101.3, 2026-06-11: 99.2, 2026-06-12: 100.4}
instruments:
  - {id: variance, type: variance_swap, start: 2026-06-10, fixings: {every: 1D}, expiry: 2026-12-18,
     strike: 23%, notional: 2_000_000}
