# Bates's model fitted to made-up vols, but for the size of its jumps; and what the time step costs a barrier under it.
market:
  rate: 3%
  assets:
    ACME:
      spot: 100
      dividend_yield: 1%
      model: {type: bates, fit: all, jumps: {vol: 12%}}
      quotes:
        - {expiry: 1M, moneyness: 90%, vol: 29.2%}
        - {expiry: 1M, moneyness: 100%, vol: 21.9%}
        - {expiry: 1M, moneyness: 106%, vol: 19.7%}
        - {expiry: 6M, moneyness: 80%, vol: 28.9%}
        - {expiry: 6M, moneyness: 90%, vol: 25.4%}
        - {expiry: 6M, moneyness: 100%, vol: 22.3%}
        - {expiry: 6M, moneyness: 115%, vol: 19.1%}
        - {expiry: 2Y, moneyness: 60%, vol: 29.6%}
        - {expiry: 2Y, moneyness: 80%, vol: 25.8%}
        - {expiry: 2Y, moneyness: 100%, vol: 23.0%}
        - {expiry: 2Y, moneyness: 140%, vol: 19.3%}
simulation: {step_bias: true}
instruments:
  - {id: down-and-out, type: barrier, option: put, strike: 100, expiry: 6M, knock: out, lower: 80, monitoring: {every: 1W}}
