# On each of three dates the best performer of those that are left is locked in, and leaves the basket. At expiry the
# holder gets the mean of the three returns, if that is positive.
himalaya:
  parameters: {start: time, expiry: time, dates: schedule, a: asset, b: asset, c: asset, notional: 100}
  state: {first_a: 0, first_b: 0, first_c: 0, has_a: 1, has_b: 1, has_c: 1, locked: 0}
  events:
    - at: start
      do: first_a = spot(a); first_b = spot(b); first_c = spot(c)
    - at: dates
      with: {weight: [1, 1, 1]}
      do: |
        growth_a = has_a * spot(a) / first_a
        growth_b = has_b * spot(b) / first_b
        growth_c = has_c * spot(c) / first_c
        locked += weight * (max(growth_a, growth_b, growth_c) - 1)
        if growth_a >= max(growth_b, growth_c) then
          has_a = 0
        else if growth_b >= growth_c then
          has_b = 0
        else
          has_c = 0
        end
    - at: expiry
      do: pay notional * max(locked / 3, 0)
