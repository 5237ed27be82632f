# A basket, a spread and a best-of. Each asset keeps its own model.
market:
  rate: 3%
  correlation:
    assets: [ACME, GLOBEX, INITECH]
    matrix: [[1, 0.6, 0.5], [0.6, 1, 0.45], [0.5, 0.45, 1]]
  assets:
    ACME: {spot: 100, dividends: {5M: 1.9}, model: {type: black_scholes, vol: 24%}}
    GLOBEX: {spot: 48, model: {type: merton, vol: 26%, jumps: {intensity: 0.4, mean: -0.1, vol: 15%}}}
    INITECH: {spot: 220, model: {type: heston, v0: 0.04, kappa: 2, theta: 0.05, sigma: 0.4, rho: -0.6}}
x-terms: &terms {type: european, option: call, expiry: 1Y}
instruments:
  - {<<: *terms, id: basket, underlying: {basket: {ACME: 0.4, GLOBEX: 0.6, INITECH: 0.15}}, strike: 100}
  - {<<: *terms, id: spread, underlying: {basket: {ACME: 1, GLOBEX: -2}}, strike: 0}
  - {<<: *terms, id: best-of, underlying: {best_of: [ACME, GLOBEX]}, initial: {ACME: 100, GLOBEX: 48},
     strike: 110%, quantity: 10_000}
