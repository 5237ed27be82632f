# Pays the realised vol, up to a multiple of the strike, less the strike. The notional is for a vol of 100%.
capped_vol_swap:
  parameters: {start: time, expiry: time, fixings: schedule, strike: number, notional: number, cap: 2.5,
               annualisation: number}
  state: {last: 0, squares: 0, returns: 0}
  events:
    - at: start
      do: last = log(spot())
    - at: fixings
      do: |
        squares += pow(log(spot()) - last, 2)
        returns += 1
        last = log(spot())
    - at: expiry
      do: pay notional * (min(sqrt(annualisation * squares / returns), cap * strike) - strike)
