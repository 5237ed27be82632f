# The note of note_flat.yaml, with a call by the issuer in place of the autocall.
market:
  rate: 3%
  correlation: 0.5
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
    issuer_call: true
    coupon: 2.5%
    coupon_level: 70%
    memory: true
    knock_in: {level: 60%, monitoring: {count: 756}}
