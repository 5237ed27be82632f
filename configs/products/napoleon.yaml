# Each coupon is a fixed rate plus the worst return between two fixings of its period, and no less than a floor.
napoleon:
  parameters: {start: time, expiry: time, fixings: schedule, coupon_dates: schedule, coupon: number, floor: 0,
               notional: 100}
  state: {last: 0, worst: 1_000}
  events:
    - at: start
      do: last = spot()
    - at: fixings
      do: |
        worst = min(worst, spot() / last - 1)
        last = spot()
    - at: coupon_dates
      do: |
        pay notional * max(coupon + worst, floor)
        worst = 1_000
