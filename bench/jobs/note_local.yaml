# The note of note_flat.yaml, on smiles whose local vols are close to its peer's.
market:
  rate: 3%
  correlation: 0.5
  assets:
    A:
      spot: 100
      model:
        type: local_vol
        surface: {expiries: [1, 2, 3], strikes: [60, 80, 100, 120, 150], vols: [&A [0.266, 0.257, 0.250, 0.244, 0.237], *A, *A]}
    B:
      spot: 100
      model:
        type: local_vol
        surface: {expiries: [1, 2, 3], strikes: [60, 80, 100, 120, 150], vols: [&B [0.316, 0.307, 0.300, 0.294, 0.287], *B, *B]}
    C:
      spot: 100
      model:
        type: local_vol
        surface: {expiries: [1, 2, 3], strikes: [60, 80, 100, 120, 150], vols: [&C [0.236, 0.227, 0.220, 0.214, 0.207], *C, *C]}
instruments:
  - type: autocallable
    underlying: {worst_of: [A, B, C]}
    initial: 100
    notional: 100
    expiry: 3
    observations: {count: 12}
    autocall_level: 100%
    coupon: 2.5%
    coupon_level: 70%
    memory: true
    knock_in: {level: 60%, monitoring: {count: 756}}
