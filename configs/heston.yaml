# A one-year call under Heston's model, stepped daily: the job that the benchmarks time. It breaks the Feller condition.
market:
  rate: 5%
  assets:
    ACME:
      spot: 100
      model: {type: heston, v0: 0.04, kappa: 1.5, theta: 0.04, sigma: 0.5, rho: -0.7}
instruments:
  - {id: call, type: european, option: call, strike: 100, expiry: 1Y}
