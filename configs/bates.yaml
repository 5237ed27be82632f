# Stochastic variance with jumps, on an index that is quoted in another currency than the one paid.
market:
  rate: 4%
  assets:
    INDEX:
      spot: 38_000
      dividend_yield: 1.8%
      quanto: {rate: 0.5%, fx_vol: 10%, correlation: -0.3}
      model:
        {type: bates, v0: 0.03, kappa: 2, theta: 0.04, sigma: 0.45, rho: -0.65,
         jumps: {intensity: 0.2, mean: -0.1, vol: 12%}}
instruments:
  - {id: quanto-put, type: european, option: put, strike: 36_000, expiry: 6M}
