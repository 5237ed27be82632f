# A knock-out watched continuously, a knock-in watched at each business day's close, and a double barrier.
valuation_date: 2026-06-15
market:
  rate: 3%
  holidays: [2026-07-03, 2026-09-07, 2026-11-26]
  assets:
    ACME: {spot: 100, dividend_yield: 1%, model: {type: black_scholes, vol: 25%}}
x-terms: &terms {type: barrier, strike: 100, expiry: 2026-12-18}
instruments:
  - {<<: *terms, id: up-and-out, option: call, knock: out, upper: 130, monitoring: continuous,
     rebate: 1, rebate_paid: at_hit}
  - {<<: *terms, id: down-and-in, option: put, knock: in, lower: 80, monitoring: {every: 1D}}
  - {<<: *terms, id: corridor, option: call, knock: out, lower: 85, upper: 120, monitoring: continuous}
