# Paths that end early in a ladder, in single precision, and under a model with states of its own.
market:
  rate: 3%
  assets:
    A: {spot: 100, model: {type: black_scholes, vol: 30%}}
    H: {spot: 100, model: {type: heston, v0: 0.09, kappa: 2, theta: 0.06, sigma: 0.5, rho: -0.6}}
x-put: &p {type: barrier, underlying: A, option: put, knock: out, upper: 108, strike: 100, expiry: 1, monitoring: {count: 125}}
instruments: [*p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, {<<: *p, strike: 90},
  {<<: *p, simulation: {precision: single}}, {<<: *p, underlying: H}]
