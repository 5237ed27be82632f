# A desk's morning run: its book, two days' markets and a year of daily moves. All the figures are made up.
# docs/morning.md walks through it.
valuation_date: 2026-06-12
market: friday.yaml
instruments: book.csv
simulation: {paths: 8192, generator: sobol, steps_per_year: 52}
greeks: [delta, gamma, vega, vega_by_expiry, rho, theta]
pnl: {market: monday.yaml, advance: 2026-06-15}
scenarios: moves.csv
var: {confidence: [97.5%, 99%], rows: false}
