# More assets than a kernel unrolls.
x-asset: &asset {spot: 100, model: {type: black_scholes, vol: 25%}}
market:
  rate: 3%
  correlation: 0.3
  assets:
    {A: *asset, B: *asset, C: *asset, D: *asset, E: *asset, F: *asset, G: *asset, H: *asset, I: *asset, J: *asset,
     K: {spot: 100, model: {type: heston, v0: 0.04, kappa: 2, theta: 0.04, sigma: 0.5, rho: -0.5}}}
simulation: {steps_per_year: 3}
instruments:
  - {type: asian, underlying: {worst_of: [A, B, C, D, E, F, G, H, I, J, K]}, option: put, strike: 90, expiry: 1,
     fixings: {count: 3}}
