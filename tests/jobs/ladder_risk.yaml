# The errors of changes, for a ladder and for many small batches of one shape.
market: {rate: 5%, assets: {A: {spot: 100, model: {type: black_scholes, vol: 20%}}}}
x-call: &c {type: european, option: call, strike: 100, expiry: 1}
instruments: [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, {<<: *c, strike: 90}, {<<: *c, expiry: 2}]
scenarios: [{name: ladder, grid: {spot: [-10%, 0, 10%], vol: [-5%, 0, 5%]}}]
