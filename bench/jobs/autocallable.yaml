# A new three-year worst-of note on three local-vol assets, with its knock-in watched on each of 756 days.
valuation_date: 2026-06-15
market: ../../configs/markets/equities.yaml
instruments:
  - type: autocallable
    underlying: {worst_of: [ACME, GLOBEX, INITECH]}
    initial: {ACME: 100, GLOBEX: 48, INITECH: 220}
    notional: 100
    expiry: 3
    observations: {count: 12}
    autocall_level: 100%
    coupon: 2.5%
    coupon_level: 70%
    memory: true
    knock_in: {level: 60%, monitoring: {count: 756}}
