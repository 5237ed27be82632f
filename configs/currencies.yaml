# One book in three currencies, with one total in dollars.
market:
  currency: USD
  rate: {1Y: 4%, 5Y: 3.5%}
  currencies:
    EUR: {rate: {1Y: 2%, 5Y: 2.4%}}
    JPY: {rate: 0.5%}
  assets:
    EURUSD: {pair: [EUR, USD], spot: 1.1, model: {type: black_scholes, vol: 10%}}
    USDJPY: {pair: [USD, JPY], spot: 150, model: {type: black_scholes, vol: 12%}}
    SAP: {currency: EUR, spot: 100, dividend_yield: 1%, model: {type: black_scholes, vol: 25%}}
  correlation: [[SAP, EURUSD, -0.3], [EURUSD, USDJPY, -0.4]]
instruments:
  - {id: in-euros, type: european, option: call, strike: 100, expiry: 2Y, underlying: SAP}
  - {id: quanto, type: european, option: call, strike: 100, expiry: 2Y, underlying: SAP, currency: USD, conversion: quanto}
  - {id: composite, type: european, option: call, strike: 110, expiry: 2Y, underlying: SAP, currency: USD, conversion: composite}
  - {id: cross, type: barrier, option: call, strike: 160, knock: out, upper: 190, monitoring: continuous, expiry: 1Y,
     underlying: {fx: [EUR, JPY]}, quantity: 100}
  - id: cross-currency
    type: swap
    legs:
      - {currency: EUR, notional: 100, rate: 2.5%, day_count: 30/360, exchange: true, periods: {every: 1Y, end: 5Y}}
      - {currency: USD, notional: -110, rate: overnight, day_count: act/360, exchange: true, periods: {every: 3M, end: 5Y}}
greeks: [delta, rho]
scenarios:
  - {name: weak euro, spot: {EURUSD: -5%}, rate: {EUR: -25bp}}
