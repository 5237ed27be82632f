# More dimensions than Sobol's table has, and more words in 256 tiles than a GPU's buffer holds.
market: {rate: 3%, assets: {A: {spot: 100, model: {type: black_scholes, vol: 25%}}}}
instruments:
  - {type: asian, option: call, strike: 100, expiry: 1, fixings: {count: 4001}}
