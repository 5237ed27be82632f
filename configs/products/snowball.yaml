# A swap that earns a yearly coupon until it is knocked out at an observation. If it lasts to expiry and was ever
# knocked in, it pays the fall in the price instead. Levels are shares of the price at the start.
snowball:
  parameters: {start: time, expiry: time, observations: schedule, monitoring: schedule, coupon: number,
               knock_out: 100%, knock_in: 75%, notional: 100}
  state: {first: 0, alive: 1, knocked_in: 0}
  events:
    - at: start
      do: first = spot()
    - at: monitoring
      do: if spot() <= knock_in * first then knocked_in = 1 end
    - at: observations
      do: |
        if alive and spot() >= knock_out * first then
          pay notional * coupon * (time - start)
          alive = 0
        end
    - at: expiry
      do: |
        if alive and knocked_in then
          pay notional * min(spot() / first - 1, 0)
        else if alive then
          pay notional * coupon * (time - start)
        end
