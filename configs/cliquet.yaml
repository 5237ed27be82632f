# A live cliquet: quarterly returns, each held to -2% to 4%, and their sum never below 0.
valuation_date: 2026-06-15
market:
  rate: 3%
  assets:
    ACME:
      spot: 100
      dividend_yield: 1%
      model: {type: heston, v0: 0.05, kappa: 2, theta: 0.06, sigma: 0.6, rho: -0.7}
      fixings: {2025-12-16: 94.1, 2026-03-16: 97.3}
instruments:
  - id: cliquet
    type: cliquet
    start: 2025-12-16
    resets: {every: 3M}
    expiry: 2027-12-16
    notional: 1_000_000
    local_floor: -2%
    local_cap: 4%
    global_floor: 0
