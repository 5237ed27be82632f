# A ten-year basket of fifty Heston assets. One path keeps a GPU's thread busy for 0.4 s.
market:
  rate: 3%
  correlation: 0.4
  assets:
    S00: &stock {spot: 100, model: {type: heston, v0: 0.04, kappa: 1.5, theta: 0.04, sigma: 0.5, rho: -0.7}}
    S01: *stock
    S02: *stock
    S03: *stock
    S04: *stock
    S05: *stock
    S06: *stock
    S07: *stock
    S08: *stock
    S09: *stock
    S10: *stock
    S11: *stock
    S12: *stock
    S13: *stock
    S14: *stock
    S15: *stock
    S16: *stock
    S17: *stock
    S18: *stock
    S19: *stock
    S20: *stock
    S21: *stock
    S22: *stock
    S23: *stock
    S24: *stock
    S25: *stock
    S26: *stock
    S27: *stock
    S28: *stock
    S29: *stock
    S30: *stock
    S31: *stock
    S32: *stock
    S33: *stock
    S34: *stock
    S35: *stock
    S36: *stock
    S37: *stock
    S38: *stock
    S39: *stock
    S40: *stock
    S41: *stock
    S42: *stock
    S43: *stock
    S44: *stock
    S45: *stock
    S46: *stock
    S47: *stock
    S48: *stock
    S49: *stock
simulation: {paths: 262_144}
instruments:
  - type: european
    option: call
    strike: 100
    expiry: 10Y
    underlying:
      basket: {S00: 2%, S01: 2%, S02: 2%, S03: 2%, S04: 2%, S05: 2%, S06: 2%, S07: 2%, S08: 2%, S09: 2%,
               S10: 2%, S11: 2%, S12: 2%, S13: 2%, S14: 2%, S15: 2%, S16: 2%, S17: 2%, S18: 2%, S19: 2%,
               S20: 2%, S21: 2%, S22: 2%, S23: 2%, S24: 2%, S25: 2%, S26: 2%, S27: 2%, S28: 2%, S29: 2%,
               S30: 2%, S31: 2%, S32: 2%, S33: 2%, S34: 2%, S35: 2%, S36: 2%, S37: 2%, S38: 2%, S39: 2%,
               S40: 2%, S41: 2%, S42: 2%, S43: 2%, S44: 2%, S45: 2%, S46: 2%, S47: 2%, S48: 2%, S49: 2%}
