# A three-year worst-of note with its knock-in watched daily, on flat vols. bench/note_peer.hpp is its peer.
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
    autocall_level: 100%
    coupon: 2.5%
    coupon_level: 70%
    memory: true
    knock_in: {level: 60%, monitoring: {count: 756}}
