# A short-dated put that owes most of its value to jumps: one every two years, of about -15%.
market:
  rate: 3%
  assets:
    ACME:
      spot: 100
      model: {type: merton, vol: 18%, jumps: {intensity: 0.5, mean: -0.15, vol: 10%}}
instruments:
  - {id: crash-put, type: european, option: put, strike: 85, expiry: 1M}
