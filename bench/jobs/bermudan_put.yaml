# The first put of Longstaff and Schwartz's table 1.
market:
  rate: 6%
  assets:
    ACME: {spot: 36, model: {type: black_scholes, vol: 20%}}
instruments:
  - {type: bermudan, option: put, strike: 40, expiry: 1, exercise: {count: 50}}
