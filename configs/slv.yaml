# Stochastic local vol on made-up FX quotes. The put has the price of any model that meets them, and the barrier depends
# on `mixing`.
market:
  rate: 4%
  assets:
    EURUSD:
      spot: 1.1
      dividend_yield: 2.5%  # the euro's rate
      model: {type: slv, fit: all, mixing: 0.7}
      quotes:
        delta: spot
        strangle: market
        rows:
          - {expiry: 1M, atm: 7.4%, rr25: -0.35%, bf25: 0.17%, rr10: -0.62%, bf10: 0.55%}
          - {expiry: 3M, atm: 7.6%, rr25: -0.48%, bf25: 0.22%, rr10: -0.87%, bf10: 0.74%}
          - {expiry: 6M, atm: 7.8%, rr25: -0.57%, bf25: 0.26%, rr10: -1.04%, bf10: 0.89%}
          - {expiry: 1Y, atm: 8.1%, rr25: -0.65%, bf25: 0.29%, rr10: -1.20%, bf10: 1.01%}
x-terms: &terms {option: put, strike: 1.1, expiry: 6M, quantity: 1e6}
instruments:
  - {<<: *terms, id: put, type: european}
  - {<<: *terms, id: down-and-out, type: barrier, knock: out, lower: 1.02, monitoring: continuous}
