# A protected note with a share of any rise, unless the price ever touches the barrier; it then pays a rebate instead.
# The barrier is a share of the price at the start, and the rebate of the notional.
shark_fin:
  parameters: {start: time, expiry: time, barrier: number, participation: 100%, rebate: 0, notional: 100}
  state: {first: 0}
  events:
    - at: start
      do: first = spot()
    - at: expiry
      do: |
        if highest() >= barrier * first then
          pay notional * (1 + rebate)
        else
          pay notional * (1 + participation * max(spot() / first - 1, 0))
        end
