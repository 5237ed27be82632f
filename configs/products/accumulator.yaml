# The holder buys shares at the strike on each fixing, and more of them below it, until the price knocks the trade out.
accumulator:
  parameters: {start: time, expiry: time, fixings: schedule, strike: number, knock_out: number, shares: 1, gearing: 2}
  state: {alive: 1}
  events:
    - at: fixings
      do: |
        if spot() >= knock_out then alive = 0 end
        if alive and spot() >= strike then
          pay shares * (spot() - strike)
        else if alive then
          pay gearing * shares * (spot() - strike)
        end
