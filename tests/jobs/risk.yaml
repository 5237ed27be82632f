# Every Greek, in a scenario too, under each model and through each kind of comparison.
market:
  rate: {0.5: 4%, 2: 5%}
  correlation: 0.3
  assets:
    A: {spot: 100, dividends: {0.4: 2}, model: {type: merton, vol: 20%, jumps: {intensity: 1, mean: -0.1, vol: 10%}}}
    B: {spot: 95, quanto: {rate: 1%, fx_vol: 10%, correlation: 0.4}, model: {type: heston, v0: 0.04, kappa: 1, theta: 0.04, sigma: 0.8, rho: -0.6}}
    C: {spot: 90, model: {type: local_vol, surface: {expiries: [1], strikes: [70, 100, 130], vols: [[31%, 25%, 22%]]}}}
simulation: {steps_per_year: 6, training_paths: 1000}
instruments:
  - {id: out, type: barrier, underlying: C, option: put, strike: 95, expiry: 1, knock: out, lower: 70, upper: 130, monitoring: continuous}
  - {id: note, type: autocallable, underlying: {worst_of: [A, B]}, initial: 98, notional: 100, expiry: 1, observations: {count: 3},
     autocall_level: 1, coupon: 2%, coupon_level: 0.8, knock_in: {level: 0.7}, simulation: {antithetic: true}}
  - {id: put, type: bermudan, underlying: B, option: put, strike: 100, expiry: 1, exercise: {count: 3}}
  - {id: cash, type: digital, underlying: A, option: call, strike: 100, expiry: 0.3, quantity: -3}
  - {id: flag, type: script, underlying: A, state: {n: 0}, events: [{at: [0.1, 0.2], do: if spot() > 99 then n += 1; pay n end}]}
greeks: all
scenarios: [{name: crash, spot: {A: -10%, C: -25%}, vol: 5%}]
