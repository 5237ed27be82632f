# Netting sets with sampled touches, a rule, a random variance and a foreign trade, and with enough trades for two parts.
market:
  currency: USD
  rate: 4%
  rate_model: {type: hull_white, reversion: 3%, vol: 1%}
  currencies: {EUR: {rate: 2%}}
  assets:
    EURUSD: {pair: [EUR, USD], spot: 1.1, model: {type: black_scholes, vol: 10%}}
    SAP: {currency: EUR, spot: 100, model: {type: heston, v0: 0.04, kappa: 2, theta: 0.05, sigma: 0.4, rho: -0.6}}
  correlation: [[USD, EURUSD, 0.2], [SAP, EURUSD, -0.3], [SAP, USD, 0]]
simulation: {steps_per_year: 8, training_paths: 1024}
exposure:
  times: {count: 6, end: 3}
  quantiles: [90%, 99%]
  own: {hazard: 1%, recovery: 40%}
  greeks: [hazard]
  netting_sets:
    A: {counterparty: {hazard: 2%, recovery: 40%}}
    B: {counterparty: {hazard: {1: 2%, 3: 3%}, recovery: 40%}, collateral: {threshold: 1, own_threshold: none, margin_period: 14D}}
x-out: &out {type: barrier, underlying: SAP, option: call, strike: 100, expiry: 1, knock: out, lower: 85, monitoring: continuous,
             rebate: 1, rebate_paid: at_hit, netting_set: A}
x-legs: &legs [{notional: -100, rate: 4%, periods: {count: 3, end: 3}}, {notional: 100, rate: floating, periods: {count: 4, end: 3}}]
x-swap: &s {type: swap, legs: *legs, quantity: 0.1, netting_set: A}
instruments: [*out, {<<: *out, quantity: -0.5, netting_set: B}, {type: swaption, exercise: [1, 2], legs: *legs, netting_set: B},
              {<<: *out, lower: 80, netting_set: B}, {type: cap, notional: 100, strike: 4%, periods: {count: 6, end: 3}, netting_set: A},
              *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s,
              *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s]
