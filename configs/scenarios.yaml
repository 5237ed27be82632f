# A call and a knock-out put under a crash, which crosses the barrier, and on a grid of spot and vol.
market:
  rate: 3%
  assets:
    ACME: {spot: 100, dividend_yield: 1%, model: {type: black_scholes, vol: 25%}}
instruments:
  - {id: call, type: european, option: call, strike: 100, expiry: 1Y}
  - {id: put, type: barrier, option: put, strike: 100, expiry: 1Y, knock: out, lower: 85, monitoring: continuous}
scenarios:
  - {name: crash, spot: -20%, vol: 0.10, rate: -0.01}
  - {name: ladder, grid: {spot: [-10%, 0, 10%], vol: [-0.05, 0, 0.05]}}
