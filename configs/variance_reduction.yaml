# One Asian, priced five ways. Compare the errors and the paths.
market:
  rate: 5%
  assets:
    ACME: {spot: 100, model: {type: black_scholes, vol: 20%}}
simulation: {paths: 262_144}
x-terms: &terms {type: asian, option: call, strike: 100, expiry: 1Y, fixings: {count: 52}}
instruments:
  - {<<: *terms, id: plain}
  - {<<: *terms, id: antithetic, simulation: {antithetic: true}}
  - {<<: *terms, id: control, simulation: {control_variate: true}}
  - {<<: *terms, id: sobol, simulation: {generator: sobol}}
  - {<<: *terms, id: to-a-tenth-of-a-cent, simulation: {generator: sobol, control_variate: true, tolerance: 0.001}}
