# Every way to reduce variance, together: on short paths, on a ladder, on several assets, and past Sobol's table.
market:
  rate: 3%
  correlation: 0.4
  assets:
    A: {spot: 100, model: {type: black_scholes, vol: 25%}}
    B: {spot: 100, dividends: {0.3: 2}, model: {type: heston, v0: 0.04, kappa: 2, theta: 0.04, sigma: 0.5, rho: -0.5}}
simulation: {antithetic: true, control_variate: true, replicates: 3, steps_per_year: 6}
x-terms:
  - &call {type: european, underlying: A, option: call, strike: 100, expiry: 1}
  - &asian {<<: *call, type: asian, fixings: {count: 5}, simulation: {tolerance: 0.0022}}
instruments:
  - {<<: *call, simulation: {tolerance: 0.015}}
  - {<<: *call, underlying: {worst_of: [A, B]}}
  - {<<: *call, type: lookback, monitoring: continuous, simulation: {antithetic: false}}
  - {<<: *asian, strike: 84}
  - {<<: *asian, strike: 86}
  - {<<: *asian, strike: 88}
  - {<<: *asian, strike: 90}
  - {<<: *asian, strike: 92}
  - {<<: *asian, strike: 94}
  - {<<: *asian, strike: 96}
  - {<<: *asian, strike: 98}
  - {<<: *asian, strike: 100}
  - {<<: *asian, strike: 102}
  - {<<: *asian, strike: 104}
  - {<<: *asian, strike: 106}
  - {<<: *asian, strike: 108}
  - {<<: *asian, strike: 110}
  - {<<: *asian, strike: 112}
  - {<<: *asian, strike: 114}
  - {<<: *asian, strike: 116}
