# A note whose coupon for each period is scaled by the share of that period's fixings that lay in a range.
range_accrual:
  parameters: {start: time, expiry: time, fixings: schedule, coupon_dates: schedule, lower: number, upper: number,
               coupon: number, notional: 100}
  state: {inside: 0, days: 0}
  events:
    - at: fixings
      do: |
        days += 1
        if spot() >= lower and spot() <= upper then inside += 1 end
    - at: coupon_dates
      do: |
        pay notional * coupon * inside / days
        inside = 0
        days = 0
    - at: expiry
      do: pay notional
