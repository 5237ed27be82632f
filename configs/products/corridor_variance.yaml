# A variance swap on only those returns that begin inside a corridor. The strike, a vol, accrues on the same days.
corridor_variance:
  parameters: {start: time, expiry: time, fixings: schedule, lower: number, upper: number, strike: number,
               notional: number, annualisation: number}
  state: {last: 0, squares: 0, inside: 0, returns: 0}
  events:
    - at: start
      do: last = spot()
    - at: fixings
      do: |
        if last >= lower and last <= upper then
          squares += pow(log(spot() / last), 2)
          inside += 1
        end
        returns += 1
        last = spot()
    - at: expiry
      do: pay notional * (annualisation * squares - strike * strike * inside) / returns
