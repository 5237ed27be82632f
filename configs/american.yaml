# An American put, and a call that is worth exercising only just before a dividend.
market:
  rate: 6%
  assets:
    ACME: {spot: 36, model: {type: black_scholes, vol: 20%}}
    BOLT: {spot: 42, dividends: {0.5: 3}, model: {type: black_scholes, vol: 25%}}
simulation: {steps_per_year: 50, control_variate: true}
instruments:
  - {id: put, type: american, underlying: ACME, option: put, strike: 40, expiry: 1Y}
  - {id: call, type: american, underlying: BOLT, option: call, strike: 40, expiry: 1Y}
