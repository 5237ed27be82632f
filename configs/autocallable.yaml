# A live worst-of note on three smiles. It missed its first coupon in March, and memory may yet pay it.
valuation_date: 2026-06-15
market: markets/equities.yaml
instruments:
  - id: phoenix
    type: autocallable
    underlying: {worst_of: [ACME, GLOBEX, INITECH]}
    initial: {ACME: 104, GLOBEX: 52, INITECH: 210}
    notional: 1_000_000
    expiry: 2028-12-15
    observations: {every: 3M, start: 2025-12-15}
    autocall_level: 100%
    first_call: 4
    coupon: 2.5%
    coupon_level: 70%
    memory: true
    knock_in: {level: 60%, monitoring: {every: 1D}, touched: false}
    payment_lag: 5
