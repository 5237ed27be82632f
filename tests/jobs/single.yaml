# Single precision: every model, odd and even draws, shared streams, a control and early exercise.
market:
  rate: 3%
  correlation: 0.4
  assets:
    BS: {spot: 100, model: {type: black_scholes, vol: 25%}}
    BATES: {spot: 100, dividends: {0.3: 2}, quanto: {rate: 1%, fx_vol: 10%, correlation: 0.3},
            model: {type: bates, v0: 0.01, kappa: 0.5, theta: 0.04, sigma: 1.5, rho: -0.9, jumps: {intensity: 9, mean: -0.02, vol: 5%}}}
    LOCAL: {spot: 100, model: {type: local_vol, surface: {expiries: [0.4], strikes: [80, 100, 120], vols: [[32%, 25%, 22%]]}}}
simulation: {precision: single, steps_per_year: 14, training_paths: 1000}
x-call: &call {underlying: BS, option: call, strike: 100, expiry: 0.5}
instruments:
  - {<<: *call, type: european}
  - {<<: *call, type: asian, fixings: {count: 7}, simulation: {antithetic: true, control_variate: true}}
  - {<<: *call, type: barrier, underlying: LOCAL, knock: out, lower: 80, upper: 125, monitoring: continuous}
  - {<<: *call, type: asian, underlying: {best_of: [BS, BATES]}, fixings: {count: 3}}
  - {<<: *call, type: american, option: put}
