# Local vol gives back the smile that it is fitted to, cash dividends included, and prices a barrier in line with it.
valuation_date: 2026-06-15
market: markets/equities.yaml
x-terms: &terms {underlying: ACME, option: put, expiry: 1Y}
instruments:
  - {<<: *terms, id: put-80, type: european, strike: 80}
  - {<<: *terms, id: put-100, type: european, strike: 100}
  - {<<: *terms, id: down-and-in, type: barrier, strike: 100, knock: in, lower: 70, monitoring: continuous}
