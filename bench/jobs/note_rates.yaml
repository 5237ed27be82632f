# The note of note_flat.yaml under random rates, which take two more normals a step.
market:
  currency: USD
  rate: 3%
  rate_model: {type: hull_white, reversion: 3%, vol: 1%}
  correlation: [[A, B, 0.5], [A, C, 0.5], [B, C, 0.5], [A, USD, 0.2], [B, USD, 0.2], [C, USD, 0.2]]
  assets:
    A: {spot: 100, model: {type: black_scholes, vol: 25%}}
    B: {spot: 100, model: {type: black_scholes, vol: 30%}}
    C: {spot: 100, model: {type: black_scholes, vol: 22%}}
instruments:
  - type: autocallable
    underlying: {worst_of: [A, B, C]}
    initial: 100
    notional: 100
    expiry: 3
    observations: {count: 12}
    autocall_level: 100%
    coupon: 2.5%
    coupon_level: 70%
    memory: true
    knock_in: {level: 60%, monitoring: {count: 756}}
