# Every model, with and without dividends and quanto, and mixed in one trade.
market:
  rate: {0.5: 2%, 2: 3%}
  correlation: 0.4
  assets:
    BS: {spot: 100, dividends: {0.3: 2, 0.4: 80}, quanto: &quanto {rate: 1%, fx_vol: 10%, correlation: 0.3},
         model: {type: black_scholes, vol: {0.25: 30%, 1: 25%}}}
    HESTON: {spot: 100, model: {type: heston, v0: 0.01, kappa: 0.5, theta: 0.04, sigma: 1.5, rho: -0.9}}
    MERTON: {spot: 100, model: {type: merton, vol: 20%, jumps: &jumps {intensity: 9, mean: -0.02, vol: 5%}}}
    BATES: {spot: 100, dividends: {0.3: 2}, quanto: *quanto,
            model: {type: bates, v0: 0.04, kappa: 2, theta: 0.04, sigma: 0.5, rho: 0.5, jumps: *jumps}}
    LOCAL:
      spot: 100
      dividends: {0.3: 2}
      quanto: *quanto
      model:
        type: local_vol
        surface: {expiries: [0.2, 0.4], strikes: [80, 100, 120], vols: [[32%, 25%, 22%], [30%, 25%, 22.5%]]}
simulation: {steps_per_year: 12}
x-barrier: &barrier {type: barrier, option: put, strike: 100, expiry: 0.5, knock: out, upper: 120, monitoring: continuous}
instruments:
  - {<<: *barrier, underlying: BS, rebate: 1, rebate_paid: at_hit}
  - {<<: *barrier, underlying: MERTON}
  - {<<: *barrier, underlying: LOCAL}
  - {type: lookback, underlying: HESTON, option: call, strike: floating, expiry: 0.5, monitoring: continuous}
  - {type: asian, underlying: {best_of: [BS, BATES, LOCAL]}, option: call, strike: 100, expiry: 0.5, fixings: {count: 3}}
  - type: script
    underlying: MERTON
    events:
      - {at: [0.25, 0.5], do: "x = spot() / 100; pay pow(x, time) + sqrt(x) - abs(log(x)) * exp(-x) * (x != 1)"}
