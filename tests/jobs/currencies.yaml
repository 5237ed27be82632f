# Each link between a path's assets: two random rates, a driver, a pair seen from its base, a local vol, and a rule.
market:
  currency: USD
  rate: {1: 4%, 5: 3.5%}
  rate_model: {type: hull_white, reversion: 3%, vol: {0.5: 1.2%, 5: 0.8%}}
  currencies:
    EUR: {rate: 2%, rate_model: {type: hull_white, reversion: -1%, vol: 0.7%}}
    JPY: {rate: 0.5%}
  assets:
    EURUSD: {pair: [EUR, USD], spot: 1.1, model: {type: black_scholes, vol: 10%}}
    USDJPY:
      pair: [USD, JPY]
      spot: 150
      model: {type: bates, v0: 0.01, kappa: 2, theta: 0.015, sigma: 0.3, rho: -0.3, jumps: {intensity: 1, mean: -0.03, vol: 4%}}
    SAP: {currency: EUR, spot: 100, dividends: {0.3: 2}, model: {type: black_scholes, vol: 25%}}
    ACME: {spot: 100, model: {type: local_vol, surface: {expiries: [2], strikes: [70, 100, 130], vols: [[29%, 25%, 23%]]}}}
  correlation: [[USD, EUR, 0.5], [USD, EURUSD, 0.2], [EUR, EURUSD, -0.3], [SAP, USD, 0.1], [SAP, EUR, 0.2],
                [SAP, EURUSD, -0.3], [USDJPY, USD, 0.1], [ACME, USD, 0.3]]
simulation: {steps_per_year: 16, training_paths: 4096}
greeks: [delta, inputs]
instruments:
  - {type: autocallable, underlying: SAP, currency: USD, conversion: quanto, initial: 100, notional: 100, expiry: 2,
     observations: {count: 4}, autocall_level: 1, coupon: 2%, coupon_level: 0.8, payment_lag: 2,
     knock_in: {level: 0.7, monitoring: {count: 24}}}
  - {type: barrier, option: put, strike: 0.007, expiry: 1, underlying: {fx: [JPY, USD]}, knock: out, lower: 0.006,
     monitoring: continuous, quantity: 1000, simulation: {antithetic: true}}
  - {type: european, option: call, strike: 100, expiry: 2, underlying: ACME}
  - {type: swaption, exercise: [1, 2], funding_spread: 0.5%, legs: [
      {notional: -100, rate: 3.6%, periods: {count: 3, end: 3}}, {notional: 100, rate: floating, periods: {count: 6, end: 3}}]}
