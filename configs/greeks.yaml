# The Greeks of a worst-of autocallable. `greeks: all` adds cross-gammas, and the derivative by every input.
market:
  rate: 3%
  correlation: 0.5
  assets:
    ACME: {spot: 100, dividend_yield: 1%, model: {type: black_scholes, vol: 25%}}
    BOLT: {spot: 50, dividend_yield: 2%, model: {type: black_scholes, vol: 30%}}
    CRUX: {spot: 200, model: {type: black_scholes, vol: 22%}}
greeks: [delta, gamma, vega, rho, theta]
instruments:
  - id: note
    type: autocallable
    underlying: {worst_of: [ACME, BOLT, CRUX]}
    initial: {ACME: 100, BOLT: 50, CRUX: 200}
    notional: 100
    expiry: 3Y
    observations: {every: 3M}
    autocall_level: 100%
    coupon: 2%
    coupon_level: 70%
    memory: true
    knock_in: {level: 60%}
