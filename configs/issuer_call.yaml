# A worst-of note that its issuer may repay at any quarter, priced at the coupon that makes it worth 98.5.
market:
  rate: 3%
  correlation: 0.5
  assets:
    ACME: {spot: 100, model: {type: black_scholes, vol: 25%}}
    GLOBEX: {spot: 48, model: {type: black_scholes, vol: 30%}}
simulation: {paths: 262_144, training_paths: 32_768}
instruments:
  - id: note
    type: autocallable
    underlying: {worst_of: [ACME, GLOBEX]}
    initial: {ACME: 100, GLOBEX: 48}
    notional: 100
    expiry: 2Y
    observations: {every: 3M}
    issuer_call: true
    coupon: 2.5%
    coupon_level: 70%
    memory: true
    knock_in: {level: 60%, monitoring: {every: 1M}}
    solve: {for: coupon, price: 98.5}
