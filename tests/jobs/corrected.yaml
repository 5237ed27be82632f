# What needs care to come out right: heavy tails, a start to come, levels that coincide, ties, and rules with noise.
valuation_date: 2026-06-15
market:
  rate: 4%
  correlation: 0.6
  assets:
    A: {spot: 100, dividends: {2026-09-15: 3}, fixings: {2026-05-15: 93}, model: {type: black_scholes, vol: 25%}}
    B: {spot: 100, dividend_yield: 6%, model: {type: heston, v0: 0.04, kappa: 0, theta: 0.04, sigma: 0.6, rho: -0.6}}
    C: {spot: 100, model: {type: merton, vol: 95%, jumps: {intensity: 1, mean: -0.1, vol: 10%}}}
    D: {spot: 100, dividends: {2027-03-15: 4}, model: {type: black_scholes, vol: 90%}}
simulation: {steps_per_year: 6, training_paths: 1000}
greeks: [delta, gamma, theta, inputs]
x-call: &call {option: call, strike: 100, expiry: 1Y}
instruments:
  - {<<: *call, type: asian, underlying: {best_of: [C, D]}, expiry: 9Y, fixings: {count: 3}}
  - {<<: *call, type: lookback, underlying: D, expiry: 9Y, start: 2Y, monitoring: continuous}
  - {<<: *call, type: barrier, underlying: C, start: 3M, knock: out, lower: 60, monitoring: continuous, rebate: 2, rebate_paid: at_hit}
  - {<<: *call, type: american, underlying: A}
  - {<<: *call, type: american, underlying: B}
  - {<<: *call, type: american, underlying: {best_of: [A, B]}, strike: 90}
  - {type: variance_swap, underlying: A, start: 2026-05-15, fixings: [3M, 6M], expiry: 6M, strike: 20%, notional: 100,
     annualisation: 4, adjust_dividends: true}
  - {type: autocallable, underlying: A, initial: 130, notional: 100, expiry: 1Y, observations: {count: 2}, autocall_level: 0.7,
     coupon: 2%, coupon_level: 0.7, memory: true, knock_in: {level: 0.7}}
  - {type: script, underlying: A, state: {top: 0}, events: [{at: {count: 6, end: 1Y}, do: 'top = max(top, spot()); if top < 110 then pay 1 end'}]}
