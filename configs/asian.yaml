# An arithmetic Asian call with a year of daily fixings: the job that the benchmarks time.
market:
  rate: 5%
  assets:
    ACME:
      spot: 100
      model: {type: black_scholes, vol: 20%}
simulation: {paths: 4_194_304}
instruments:
  - {id: asian, type: asian, option: call, strike: 100, expiry: 1Y, fixings: {count: 252}}
