# More trades on the same paths than a thread settles itself.
market: {rate: 5%, assets: {A: {spot: 100, model: {type: black_scholes, vol: 20%}}}}
x-short: &short {type: european, option: call, expiry: 1}
x-long: &long {type: asian, option: put, expiry: 1, fixings: {count: 36}}
instruments:
  - {<<: *short, strike: 80}
  - {<<: *short, strike: 82}
  - {<<: *short, strike: 84}
  - {<<: *short, strike: 86}
  - {<<: *short, strike: 88}
  - {<<: *short, strike: 90}
  - {<<: *short, strike: 92}
  - {<<: *short, strike: 94}
  - {<<: *short, strike: 96}
  - {<<: *short, strike: 98}
  - {<<: *short, strike: 100}
  - {<<: *short, strike: 102}
  - {<<: *short, strike: 104}
  - {<<: *short, strike: 106}
  - {<<: *short, strike: 108}
  - {<<: *short, strike: 110}
  - {<<: *short, type: digital, strike: 100}
  - {<<: *long, strike: 84}
  - {<<: *long, strike: 86}
  - {<<: *long, strike: 88}
  - {<<: *long, strike: 90}
  - {<<: *long, strike: 92}
  - {<<: *long, strike: 94}
  - {<<: *long, strike: 96}
  - {<<: *long, strike: 98}
  - {<<: *long, strike: 100}
  - {<<: *long, strike: 102}
  - {<<: *long, strike: 104}
  - {<<: *long, strike: 106}
  - {<<: *long, strike: 108}
  - {<<: *long, strike: 110}
  - {<<: *long, strike: 112}
  - {<<: *long, strike: 114}
  - {<<: *long, strike: 116}
