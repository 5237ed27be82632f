# Early exercise under each model and on each kind of underlying.
market:
  rate: {0.5: 4%, 2: 5%}
  correlation: 0.3
  assets:
    A: {spot: 100, dividend_yield: 8%, model: {type: black_scholes, vol: 25%}}
    B: {spot: 95, dividends: {0.4: 4}, model: {type: heston, v0: 0.04, kappa: 2, theta: 0.06, sigma: 0.6, rho: -0.6}}
    C: {spot: 105, model: {type: merton, vol: 15%, jumps: {intensity: 0.2, mean: -0.2, vol: 10%}}}
    D: {spot: 90, model: {type: local_vol, surface: {expiries: [1], strikes: [70, 100, 130], vols: [[31%, 25%, 22%]]}}}
simulation: {training_paths: 3000, steps_per_year: 6, control_variate: true}
instruments:
  - &put {type: american, underlying: A, option: put, strike: 100, expiry: 1}
  - {<<: *put, underlying: B, option: call}
  - {<<: *put, underlying: C, simulation: {antithetic: true}}
  - {<<: *put, underlying: D, simulation: {control_variate: false}}
  - {<<: *put, underlying: {worst_of: [A, B, C]}}
  - {<<: *put, underlying: {basket: {A: 1, C: -1}}, strike: -3, simulation: {tolerance: 0.2}}
  - {type: bermudan, underlying: A, option: call, strike: 90, expiry: 1, payment: 1.1, exercise: [0, 0.5], quantity: -2,
     simulation: {upper_bound: true}}
