# A target redemption note: monthly coupons while ACME beats GLOBEX, until they add up to 8% and the note is repaid.
market:
  rate: 3%
  correlation: 0.6
  assets:
    ACME: {spot: 100, model: {type: black_scholes, vol: 24%}}
    GLOBEX: {spot: 48, model: {type: black_scholes, vol: 30%}}
instruments:
  - id: tarn
    type: script
    initial: {ACME: 100, GLOBEX: 48}
    quantity: 1_000_000
    expiry: 2Y
    state: {paid: 0, alive: 1}
    events:
      - at: {every: 1M}
        do: |
          lead = spot("ACME") - spot("GLOBEX")
          if alive and lead > 0 then
            coupon = min(lead / 10, 8% - paid)
            pay coupon
            if lead / 10 >= 8% - paid then pay 1; alive = 0 end
            paid += coupon
          end
      - at: [2Y]
        do: pay alive
