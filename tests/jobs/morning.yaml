# Scenarios that pass time, VaR by tag and a P&L, in two currencies.
valuation_date: 2026-06-12
market:
  currency: USD
  rate: {1W: 4.2%, 1Y: 4%, 3Y: 3.8%}
  currencies: {EUR: {rate: 2%}}
  assets: &assets
    ACME:
      spot: 100
      dividends: {2026-06-17: 1}
      model: {type: local_vol, surface: {expiries: [1W, 1Y], strikes: [80, 100, 120], vols: [[29%, 25%, 23%], [28%, 25%, 23%]]}}
    CARL: &carl {currency: EUR, spot: 50, model: {type: black_scholes, vol: {3M: 22%, 1Y: 21%}}}
    EURUSD: &pair {pair: [EUR, USD], spot: 1.1, model: {type: black_scholes, vol: 8%}}
simulation: {steps_per_year: 12}
instruments:
  - {type: european, option: call, strike: 100, expiry: 6M, underlying: ACME, tags: {desk: flow}}
  - {type: european, option: put, strike: 55, expiry: 1W, underlying: CARL, quantity: -3, tags: {desk: flow}}
  - {type: asian, option: call, strike: 50, expiry: 3M, fixings: {every: 1W}, underlying: CARL, tags: {desk: exotics}}
scenarios:
  - {name: later, advance: 2W, spot: -5%, sticky: moneyness}
  - {name: vols, vol_scale: 1.1, vol: {CARL: {3M: 2%}}, dividends: -50%}
  - {name: euro, spot: {EURUSD: 3%}, rate: {USD: {1Y: 25bp}}}
var: {confidence: 60%, rows: false}
pnl:
  advance: 2026-06-15
  market:
    currency: USD
    rate: 4.1%
    currencies: {EUR: {rate: 2.1%}}
    assets: {<<: *assets, CARL: {<<: *carl, spot: 51}, EURUSD: {<<: *pair, spot: 1.11}}
