# Each kind of fit, with each thing that it must work with.
market:
  rate: {0.5: 3%, 2: 4%}
  correlation: 0.4
  assets:
    A:
      spot: 100
      dividends: {0.03: 1.5}
      model: {type: slv, v0: 0.04, kappa: 2, theta: 0.05, sigma: 0.9, rho: -0.6, particles: 1024}
      quotes: &smile
        - {expiry: 0.5, strike: 85, vol: 27%}
        - {expiry: 0.5, strike: 100, vol: 22%}
        - {expiry: 0.5, strike: 115, vol: 19.5%}
    B:
      spot: 98
      quanto: {rate: 2%, fx_vol: 10%, correlation: -0.3}
      model: {type: heston, kappa: 2, theta: 0.05, fit: all}
      quotes: *smile
    C:
      spot: 100
      model: {type: local_vol, surface: {expiries: [0.25, 1], strikes: [90, 110], vols: [[24%, null], [25%, 21%]]}}
simulation: {steps_per_year: 8, training_paths: 1024, step_bias: true}
greeks: [delta, vega_by_expiry, inputs]
scenarios: [{name: storm, spot: -10%, vol: 0.05}]
instruments:
  - {underlying: A, type: barrier, option: put, strike: 100, expiry: 0.05, knock: in, lower: 95, monitoring: continuous}
  - {underlying: A, type: european, option: call, strike: 100, expiry: 0.05, simulation: {precision: single, antithetic: true}}
  - {underlying: A, type: bermudan, option: put, strike: 101, expiry: 0.05, exercise: [0.02]}
  - {underlying: {worst_of: [B, C]}, type: european, option: put, strike: 100, expiry: 0.3}
