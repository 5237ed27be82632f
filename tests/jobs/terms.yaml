# Rights on payoffs with a state, a drawn touch, a window, and a script's extremes.
market:
  rate: 3%
  correlation: 0.5
  assets:
    A: {spot: 100, model: {type: black_scholes, vol: 25%}}
    B: {spot: 100, model: {type: black_scholes, vol: 30%}}
simulation: {training_paths: 2048, steps_per_year: 12}
greeks: [delta, inputs]
instruments:
  - {type: autocallable, underlying: {worst_of: [A, B]}, initial: 100, notional: 100, expiry: 2, observations: {count: 4},
     issuer_call: true, autocall_level: 130%, coupon: 5%, coupon_level: 70%, memory: true,
     knock_in: {level: 60%, monitoring: {count: 8}}}
  - {type: barrier, underlying: A, option: put, strike: 105, expiry: 0.5, knock: out, lower: 80, exercise: american,
     monitoring: {continuous: true, start: 0.1, end: 0.4}}
  - type: script
    underlying: A
    events:
      - at: [0, 0.5]
        payment_lag: 2
        do: issuer may pay 25; holder may take floor(highest() / 10); pay normal_cdf(log(lowest() / 90))
      - {at: 1, do: pay spot() / 10}
