# The call of configs/heston.yaml, with a leverage that gives its model a flat smile. The engine keeps that between calls.
market:
  rate: 5%
  assets:
    ACME:
      spot: 100
      model: {type: slv, v0: 0.04, kappa: 1.5, theta: 0.04, sigma: 0.5, rho: -0.7}
      quotes: [{expiry: 1Y, strike: 100, vol: 20%}]
instruments:
  - {type: european, option: call, strike: 100, expiry: 1Y}
