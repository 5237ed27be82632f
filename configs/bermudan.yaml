# A call on the better of two assets with nine exercise dates, and the bound on what the exercise rule leaves behind.
# Its true value is 13.902 (Andersen and Broadie 2004).
market:
  rate: 5%
  correlation: 0
  assets:
    ACME: &asset {spot: 100, dividend_yield: 10%, model: {type: black_scholes, vol: 20%}}
    BOLT: *asset
simulation: {control_variate: true, upper_bound: true}
instruments:
  - id: max_call
    type: bermudan
    underlying: {best_of: [ACME, BOLT]}
    option: call
    strike: 100
    expiry: 3Y
    exercise: {count: 9}
