# A ten-year payer that may be exercised on each of the first nine anniversaries.
market:
  rate: {1: 4%, 5: 3.5%, 10: 3.8%}
  rate_model: {type: hull_white, reversion: 3%, vol: 1%}
instruments:
  - type: swaption
    exercise: {count: 9, end: 9}
    legs:
      - {notional: -100, rate: 3.8%, periods: {count: 10, end: 10}}
      - {notional: 100, rate: floating, periods: {count: 20, end: 10}}
