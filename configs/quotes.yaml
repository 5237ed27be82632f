# An autocallable straight from a chain of bids and asks, which are made up. `lockstep calibrate` shows the fit.
valuation_date: 2026-06-15
market:
  rate: 3.5%
  assets:
    INDEX: {spot: 4000, quotes: {rows: markets/index_chain.csv, forwards: parity}, model: {type: local_vol}}
simulation: {paths: 262_144}
greeks: [delta, vega, vega_by_expiry]
instruments:
  - id: note
    type: autocallable
    notional: 100
    initial: 4000
    expiry: 2Y
    observations: {every: 6M}
    autocall_level: 100%
    coupon: 3.5%
    coupon_level: 80%
    knock_in: {level: 65%, monitoring: {every: 1D}}
