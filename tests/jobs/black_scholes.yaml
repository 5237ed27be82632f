# Each way through the kernel: odd and even draws, shared streams, flagged events, own draws and a full-range exp.
market:
  rate: {1: 3%, 2: 4%}
  assets:
    A: {spot: 100, dividend_yield: 1%, model: {type: black_scholes, vol: {0.5: 30%, 2: 25%}}, fixings: {-0.25: 97}}
    WILD: {spot: 1e-3, model: {type: black_scholes, vol: 400%}}
simulation: {seed: 0x123456789}
x-call: &call {underlying: A, option: call, strike: 100, expiry: 1}
instruments:
  - {<<: *call, type: european, option: put, payment: 1.1, quantity: -3}
  - {<<: *call, type: digital, pays: asset}
  - {<<: *call, type: asian, fixings: {count: 5, start: -0.5, end: 0.75}, strike: floating}
  - {<<: *call, type: asian, fixings: {count: 7}, average: geometric}
  - {<<: *call, type: barrier, knock: in, lower: 90, monitoring: {count: 7}, rebate: 1}
  - {<<: *call, type: barrier, knock: out, upper: 130, monitoring: {count: 39}, rebate: 2, rebate_paid: at_hit}
  - {<<: *call, type: barrier, knock: out, lower: 85, monitoring: continuous}
  - {<<: *call, type: barrier, knock: out, lower: 80, upper: 125, monitoring: continuous, rebate: 2, rebate_paid: at_hit}
  - {type: asian, underlying: WILD, option: put, strike: 1e-3, expiry: 150, fixings: {count: 3}}
