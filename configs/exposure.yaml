# The exposure to two counterparties, of which one posts collateral, with each one's CVA and its Greeks.
valuation_date: 2026-06-15
market:
  currency: USD
  rate: {1Y: 4%, 5Y: 3.5%, 10Y: 3.8%}
  rate_model: {type: hull_white, reversion: 3%, vol: 1%}
  currencies:
    EUR: {rate: 2.4%, rate_model: {type: hull_white, reversion: 5%, vol: 0.8%}}
  assets:
    EURUSD: {pair: [EUR, USD], spot: 1.1, model: {type: black_scholes, vol: 10%}}
    ACME: {spot: 100, dividend_yield: 1%, model: {type: black_scholes, vol: 25%}}
  correlation: [[USD, EUR, 0.5], [USD, EURUSD, 0.2], [EUR, EURUSD, -0.3], [ACME, USD, 0.1]]
simulation: {paths: 32768, training_paths: 16384}
exposure:
  times: {every: 3M, end: 10Y}
  quantiles: [95%, 99%]
  own: {hazard: 1%, recovery: 40%}
  greeks: [delta, hazard]
  netting_sets:
    CORP: {counterparty: {hazard: {1Y: 1.5%, 5Y: 2%, 10Y: 2.4%}, recovery: 40%}}
    FUND:
      counterparty: {hazard: 3%, recovery: 25%}
      collateral: {threshold: 50000, margin_period: 14D}
instruments:
  - id: payer
    type: swap
    netting_set: CORP
    legs:
      - {notional: -10000000, rate: 3.8%, periods: {every: 1Y, end: 10Y}}
      - {notional: 10000000, rate: floating, periods: {every: 6M, end: 10Y}}
  - id: bermudan
    type: swaption
    netting_set: CORP
    exercise: {every: 1Y, end: 6Y}
    legs:
      - {notional: 5000000, rate: 3.5%, periods: {every: 1Y, end: 7Y}}
      - {notional: -5000000, rate: floating, periods: {every: 6M, end: 7Y}}
  - {id: euros, type: forward, netting_set: CORP, underlying: EURUSD, strike: 1.16, expiry: 5Y, quantity: 2000000}
  - id: note
    type: autocallable
    netting_set: FUND
    underlying: ACME
    initial: 100
    notional: 1000000
    expiry: 3Y
    observations: {every: 6M}
    autocall_level: 100%
    coupon: 4%
    coupon_level: 80%
    knock_in: {level: 65%, monitoring: {every: 1M}}
  - {id: put, type: european, netting_set: FUND, underlying: ACME, option: put, strike: 90, expiry: 2Y, quantity: 10000}
