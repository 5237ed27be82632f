# Its rule comes from a lattice in the price and the vol.
market:
  rate: 5%
  assets:
    ACME: {spot: 100, model: {type: heston, v0: 0.04, kappa: 1.5, theta: 0.04, sigma: 0.5, rho: -0.7}}
instruments:
  - {type: american, option: put, strike: 100, expiry: 1}
