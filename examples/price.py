"""Prices a ladder of strikes into a data frame, then looks at the paths behind one of them."""

from datetime import date

import numpy as np
import pandas as pd

import lockstep

job = {
    "valuation_date": date(2026, 6, 15),
    "market": {
        "rate": {date(2026, 12, 15): 0.031, date(2027, 6, 15): 0.033},
        "assets": {"ACME": {"spot": 100, "model": {"type": "black_scholes", "vol": 0.25}}},
    },
    "instruments": [
        {
            "id": f"asian {strike}",
            "type": "asian",
            "option": "call",
            "strike": strike,
            "expiry": date(2027, 6, 15),
            "fixings": pd.date_range("2026-07-01", "2027-06-01", freq="BMS"),
        }
        for strike in np.arange(90, 111, 10)
    ],
}

results = lockstep.price(job)
print(results.to_pandas()[["id", "price", "std_error"]])
print("digest", results.digest)

paths = lockstep.paths(job, "asian 100", count=10_000)
print("mean of the first 10,000 paths:", paths.values.mean())
print("their highest price:", paths.prices.max())
