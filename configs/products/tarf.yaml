# A target redemption forward: the holder buys at the strike on each fixing, geared below it, until the gains reach
# the target. The last gain is cut to meet it exactly. The target is in units of the price.
tarf:
  parameters: {start: time, expiry: time, fixings: schedule, strike: number, target: number, notional: 1, gearing: 2}
  state: {gained: 0, alive: 1}
  events:
    - at: fixings
      do: |
        gain = spot() - strike
        if alive and gain < 0 then
          pay notional * gearing * gain
        else if alive then
          pay notional * min(gain, target - gained)
          gained += gain
          if gained >= target then alive = 0 end
        end
