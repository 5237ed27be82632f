# The market at the close of Monday 15 June 2026.
currency: USD
rate: {6M: 4.08%, 2Y: 3.77%, 5Y: 3.82%}
currencies:
  EUR: {rate: {6M: 2.05%, 2Y: 2.13%, 5Y: 2.38%}}
assets:
  ACME:
    spot: 100.1
    dividends: {2026-09-15: 0.9, 2027-03-15: 0.9, 2027-09-15: 1, 2028-03-15: 1}
    fixings: acme_fixings.csv
    model:
      type: local_vol
      surface:
        expiries: [2026-09-18, 2026-12-18, 2027-06-18, 2028-06-16, 2029-06-15]
        strikes: [60, 80, 100, 120, 140]
        vols:
          - [35.2%, 30.4%, 26.5%, 23.9%, 23.0%]
          - [33.2%, 29.1%, 25.7%, 23.5%, 22.7%]
          - [31.0%, 27.6%, 24.8%, 23.0%, 22.4%]
          - [29.0%, 26.4%, 24.2%, 22.8%, 22.3%]
          - [27.9%, 25.8%, 23.9%, 22.8%, 22.3%]
  BOLT:
    spot: 56.4
    dividend_yield: 0.5%
    model: {type: black_scholes, vol: {3M: 37.2%, 1Y: 33.8%, 3Y: 32.4%}}
  CARL:
    currency: EUR
    spot: 209.2
    dividend_yield: 2%
    model: {type: black_scholes, vol: {3M: 22.8%, 1Y: 21.4%, 3Y: 21.0%}}
  EURUSD:
    pair: [EUR, USD]
    spot: 1.1265
    model: {type: black_scholes, vol: 8%}
correlation:
  assets: [ACME, BOLT, CARL, EURUSD]
  matrix: [[1, 0.55, 0.45, 0.1], [0.55, 1, 0.4, 0.1], [0.45, 0.4, 1, -0.2], [0.1, 0.1, -0.2, 1]]
