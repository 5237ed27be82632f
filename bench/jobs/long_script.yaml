# Forty statements a day: a note that accrues in a range, trades a vol target, and locks in its gains.
market:
  rate: 3%
  assets:
    ACME: {spot: 100, model: {type: black_scholes, vol: 20%}}
instruments:
  - type: script
    expiry: 1
    state: {last: 100, variance: 0.04, index: 100, peak: 100, trough: 100, days_in: 0, run: 0, best_run: 0, lock: 0,
            ups: 0, downs: 0, corridor: 0, knocked: 0, coupon: 0, mean: 100, drawdown: 0, crossings: 0, side: 1}
    events:
      - at: {count: 252}
        do: |
          price = spot()
          move = price / last - 1
          last = price
          variance = 0.94 * variance + 0.06 * 252 * move * move
          exposure = min(1.5, 0.2 - 2 * variance + 0.9)
          exposure = max(exposure, 0.25)
          index *= 1 + exposure * move - 0.5% / 252
          peak = max(peak, index)
          trough = min(trough, index)
          fall = peak - index
          drawdown = max(drawdown, fall)
          mean = 0.95 * mean + 0.05 * price
          inside = price > 90 and price < 115
          if inside then
            days_in += 1
            run += 1
            corridor += move * move
          else
            run = 0
          end
          best_run = max(best_run, run)
          if move > 1% then ups += 1 end
          if move < -1% then downs += 1 end
          if price <= 70 then knocked = 1 end
          if index >= 110 then lock = max(lock, 5) end
          if index >= 120 then lock = max(lock, 15) end
          if side * (price - mean) < 0 then
            crossings += 1
            side = -side
          end
          accrual = 0.02 + 0.0001 * run
          if inside and not knocked then coupon += accrual end
          if fall > 15 then coupon *= 0.999 end
      - at: 1
        do: |
          bonus = days_in / 252 + best_run / 100 + (ups - downs) / 50 + 100 * corridor + crossings / 20
          pay coupon + max(max(index - 100, lock), 0) + bonus - (drawdown + 100 - trough) / 10
