# The trade of configs/asian.yaml, as a script.
market:
  rate: 5%
  assets:
    ACME: {spot: 100, model: {type: black_scholes, vol: 20%}}
instruments:
  - type: script
    state: {total: 0}
    events:
      - {at: {count: 252, end: 1}, do: total += spot()}
      - {at: [1], do: "pay max(total / 252 - 100, 0)"}
