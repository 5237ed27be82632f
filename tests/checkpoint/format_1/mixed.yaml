# mixed.checkpoint holds 16,384 paths of this. The estimates of the first three trades stand, and so does the digital's
# price. The rest have been corrected.
valuation_date: 2026-06-30
market:
  rate: 3%
  assets:
    A: {spot: 100, model: {type: black_scholes, vol: 25%}}
    B: {spot: 100, fixings: {2026-06-30: 80}, model: {type: merton, vol: 20%, jumps: {intensity: 1, mean: -0.1, vol: 10%}}}
    C: {spot: 100, model: {type: heston, v0: 0.04, kappa: 1.5, theta: 0.04, sigma: 0.5, rho: -0.7}}
    D: {spot: 100, model: {type: black_scholes, vol: 100%}}
simulation: {paths: 32768}
greeks: [delta, vega, rho, theta]
scenarios: [{name: up, spot: 5%}]
x-call: &call {type: european, option: call, strike: 100, expiry: 1Y, underlying: A}
instruments:
  - {<<: *call, id: call}
  - {id: cliquet, type: cliquet, underlying: A, notional: 1, start: 1M, resets: {count: 2}, expiry: 1Y}
  - {<<: *call, id: merton, underlying: B}
  - {<<: *call, id: digital, type: digital, simulation: {generator: sobol, replicates: 2}}
  - {<<: *call, id: month ends, type: asian, expiry: 2026-12-31, fixings: {every: 3M}}
  - {<<: *call, id: today, type: lookback, underlying: B, strike: floating, expiry: 1W, monitoring: {every: 1D}, extreme: 90}
  - {<<: *call, id: jumps, type: barrier, underlying: B, expiry: 1W, knock: out, upper: 110, monitoring: continuous}
  - {<<: *call, id: short, underlying: C, expiry: 1D}
  - {<<: *call, id: heavy, underlying: D, expiry: 9Y}
  - {<<: *call, id: sobol, simulation: {generator: sobol}}
