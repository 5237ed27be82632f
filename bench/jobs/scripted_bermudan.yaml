# The trade of bermudan_put.yaml, as a script.
market:
  rate: 6%
  assets:
    ACME: {spot: 36, model: {type: black_scholes, vol: 20%}}
instruments:
  - type: script
    events:
      - {at: {count: 50, end: 1}, do: "holder may take max(40 - spot(), 0)"}
