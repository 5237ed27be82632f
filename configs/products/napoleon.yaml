# Each coupon is a fixed rate plus the worst return between two fixings of its period, and no less than a floor.
napoleon:
  parameters: {start: time, expiry: time, fixings: schedule, coupon_dates: schedule, coupon: number, floor: 0,
               notional: 100}
  state: {last: 0, worst: 0, has_return: 0}
  events:
    - at: start
      do: last = spot()
    - at: fixings
      do: |
        change = spot() / last - 1
        if has_return then worst = min(worst, change) else worst = change end
        has_return = 1
        last = spot()
    - at: coupon_dates
      do: |
        pay notional * max(coupon + worst / has_return, floor)  # a period with no fixing fails the row
        has_return = 0
