# A digital that pays 10,000 in cash two days after expiry, and one that delivers the share.
valuation_date: 2026-06-15
market:
  rate: 3%
  assets:
    ACME: {spot: 100, model: {type: black_scholes, vol: 25%}}
instruments:
  - {id: cash, type: digital, option: call, strike: 105, expiry: 2026-12-15, payment: 2026-12-17, cash: 10_000}
  - {id: share, type: digital, option: put, strike: 95, expiry: 6M, pays: asset}
