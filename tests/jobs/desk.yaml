# Paths that end early, on smiles with cash dividends: their segments, their sweeps, and the convoys of their bumps.
market:
  rate: 3%
  correlation: 0.5
  assets:
    A: &smile
      spot: 100
      dividends: {0.15: 1}
      model: {type: local_vol, surface: {expiries: [0.5], strikes: [70, 100, 130], vols: [[34%, 28%, 25%]]}}
    B: {<<: *smile, spot: 95}
    C: {spot: 100, model: {type: black_scholes, vol: 30%}}
greeks: [delta, gamma, vega, inputs]
instruments:
  - id: note
    type: autocallable
    underlying: {worst_of: [A, B]}
    initial: 95
    notional: 100
    expiry: 0.3
    observations: {count: 3}
    autocall_level: 100%
    coupon: 2%
    coupon_level: 90%
    memory: true
    knock_in: {level: 80%, monitoring: {count: 75}}
  - id: barrier
    type: barrier
    underlying: C
    option: call
    knock: out
    lower: 92
    strike: 100
    expiry: 0.5
    monitoring: {count: 101}
    simulation: {antithetic: true}
  - id: one_touch
    type: script
    underlying: C
    expiry: 0.5
    state: {alive: 1}
    events: [{at: {count: 101}, do: "if alive and spot() > 108 then pay 1; alive = 0 end"}]
