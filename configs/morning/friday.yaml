# The market at the close of Friday 12 June 2026.
currency: USD
rate: {6M: 4.10%, 2Y: 3.80%, 5Y: 3.85%}
currencies:
  EUR: {rate: {6M: 2.05%, 2Y: 2.15%, 5Y: 2.40%}}
assets:
  ACME:
    spot: 102.4
    dividends: {2026-09-15: 0.9, 2027-03-15: 0.9, 2027-09-15: 1, 2028-03-15: 1}
    fixings: acme_fixings.csv
    model:
      type: local_vol
      surface:
        expiries: [2026-09-18, 2026-12-18, 2027-06-18, 2028-06-16, 2029-06-15]
        strikes: [60, 80, 100, 120, 140]
        vols:
          - [34.2%, 29.4%, 25.5%, 23.0%, 22.0%]
          - [32.3%, 28.2%, 24.8%, 22.6%, 21.8%]
          - [30.1%, 26.8%, 24.0%, 22.2%, 21.6%]
          - [28.3%, 25.8%, 23.6%, 22.2%, 21.7%]
          - [27.5%, 25.3%, 23.5%, 22.3%, 21.9%]
  BOLT:
    spot: 58.3
    dividend_yield: 0.5%
    model: {type: black_scholes, vol: {3M: 36.0%, 1Y: 33.0%, 3Y: 32.0%}}
  CARL:
    currency: EUR
    spot: 211.5
    dividend_yield: 2%
    model: {type: black_scholes, vol: {3M: 22.0%, 1Y: 21.0%, 3Y: 21.0%}}
  EURUSD:
    pair: [EUR, USD]
    spot: 1.121
    model: {type: black_scholes, vol: 8%}
correlation:
  assets: [ACME, BOLT, CARL, EURUSD]
  matrix: [[1, 0.55, 0.45, 0.1], [0.55, 1, 0.4, 0.1], [0.45, 0.4, 1, -0.2], [0.1, 0.1, -0.2, 1]]
