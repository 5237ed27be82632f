# One draw a path, for the long runs.
market: {rate: 5%, assets: {A: {spot: 100, model: {type: black_scholes, vol: 20%}}}}
instruments: [{type: european, option: call, strike: 100, expiry: 1}]
