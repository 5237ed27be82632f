# A call that is struck in six months, 5% above the price then.
valuation_date: 2026-06-15
market:
  rate: 3%
  assets:
    ACME:
      spot: 100
      dividend_yield: 1%
      model: {type: heston, v0: 0.05, kappa: 2, theta: 0.06, sigma: 0.6, rho: -0.7}
instruments:
  - {id: forward-call, type: forward_start, option: call, start: 6M, expiry: 18M, moneyness: 105%}
