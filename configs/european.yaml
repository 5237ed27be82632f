# A call and a short put, with dates, a rate curve and a term structure of vol.
valuation_date: 2026-06-15
market:
  rate: {6M: 3.1%, 1Y: 3.3%, 2Y: 3.4%}
  assets:
    ACME:
      spot: 100
      dividend_yield: 1.2%
      model: {type: black_scholes, vol: {3M: 27%, 1Y: 25%, 2Y: 24%}}
instruments:
  - {id: call, type: european, option: call, strike: 110, expiry: 2027-06-18, quantity: 1000}
  - {id: put, type: european, option: put, strike: 90, expiry: 2027-06-18, quantity: -1000}
