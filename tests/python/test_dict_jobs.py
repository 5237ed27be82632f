"""A dict means what the same job means as text, however its values are typed."""

import enum
import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lockstep

DATES = [
    date.fromisoformat,
    datetime.fromisoformat,
    pd.Timestamp,
    lambda text: pd.Timestamp(text, tz="UTC"),
    np.datetime64,
    lambda text: np.datetime64(text, "ns"),
]


class Side(str, enum.Enum):
    PUT = "put"


def text_digest(job):
    results = lockstep.price(lockstep.Job.from_text(json.dumps(job)))
    assert results.faults == ()
    return results.digest


@pytest.mark.parametrize("make", DATES)
def test_dates_as_values_and_as_keys(job, make):
    def dated(day):
        job["valuation_date"] = day("2026-06-15")
        job["market"]["rate"] = {day("2026-12-15"): 0.02, 1.5: 0.03, "2Y": 0.04}
        job["market"]["assets"]["ACME"]["fixings"] = {day("2026-05-15"): 97.5}
        job["instruments"][1]["fixings"] = [day("2026-05-15"), day("2026-11-16")]
        return job

    assert lockstep.price(dated(make)).digest == text_digest(dated(str))


@pytest.mark.parametrize(
    ("key", "value", "plain"),
    [
        ("fixings", np.linspace(0.25, 1, 4), [0.25, 0.5, 0.75, 1]),
        ("fixings", (0.5, np.float32(1)), [0.5, 1]),
        ("fixings", range(1, 2), [1]),
        ("fixings", np.array(["2026-09-15", "2026-12-15"], "datetime64[ns]"), ["2026-09-15", "2026-12-15"]),
        ("fixings", pd.date_range("2026-09-15", periods=2), ["2026-09-15", "2026-09-16"]),
        ("fixings", {"every": timedelta(weeks=2)}, {"every": "14D"}),
        ("fixings", {"every": np.timedelta64(14, "D")}, {"every": "14D"}),
        ("strike", np.int16(99), 99),
        ("strike", np.array(99.5), 99.5),
        ("strike", Decimal("99.1"), 99.1),
        ("option", Side.PUT, "put"),
        ("simulation", {"antithetic": np.True_, "seed": np.uint64(2**64 - 1)}, {"antithetic": True, "seed": 2**64 - 1}),
    ],
)
def test_values_of_other_types(job, key, value, plain):
    job["instruments"][1][key] = plain
    expected = text_digest(job)
    job["instruments"][1][key] = value
    assert lockstep.price(job).digest == expected


def test_matrices_and_paths(job):
    market = job["market"]
    market["assets"]["B"] = market["assets"]["ACME"]
    market["correlation"] = {"assets": ["ACME", "B"], "matrix": [[1, 0.3], [0.3, 1]]}
    for trade in job["instruments"]:
        trade["underlying"] = {"worst_of": ["ACME", "B"]}
    expected = text_digest(job)
    Path("market.json").write_text(json.dumps(market))
    assert lockstep.price(job | {"market": Path("market.json")}).digest == expected
    market["correlation"] = {key: np.array(value) for key, value in market["correlation"].items()}
    assert lockstep.price(job).digest == expected


def test_floats_keep_their_bits(job):
    amounts = [*np.random.default_rng(1).lognormal(0, 10, 200), 0.1 + 0.2, np.float32(0.1)]
    digital = {"type": "digital", "option": "call", "strike": 1, "expiry": 0}
    job["instruments"] = [digital | {"cash": amount} for amount in amounts]
    assert [row.price for row in lockstep.price(job)] == list(map(float, amounts))


@pytest.mark.parametrize("name", ["007", "null", "Nestlé 😀", 'a: "b" #c\\', "two\nlines\t", "*x", "\x85\u2028\x7f"])
def test_names_are_kept_as_given(job, name):
    job["market"]["assets"] = {name: job["market"]["assets"]["ACME"]}
    job["instruments"][0] |= {"id": name, "underlying": name}
    assert lockstep.price(job)[name].status == "ok"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (float("nan"), "nan is not a finite number"),
        (np.float32("inf"), "inf is not a finite number"),
        (Decimal("NaN"), "not a finite number"),
        (pd.NaT, "NaT is not a date"),
        (np.datetime64("NaT", "D"), "NaT is not a date"),
        (pd.NA, "NAType has no meaning"),
        (datetime(2027, 6, 15, 16, 30), "has a time of day"),
        (pd.Timestamp("2027-06-15") + pd.Timedelta(1, "ns"), "has a time of day"),
        (np.datetime64("2027-06-15T16"), "has a time of day"),
        (timedelta(hours=36), "not a whole number of days"),
        (np.timedelta64(6, "M"), "write a tenor"),
        (1j, "complex has no meaning"),
        (b"1Y", "bytes has no meaning"),
        ("\ud800", "UTF-8"),
        ({1, 2}, "no order"),
        (iter([1]), "give a list"),
        (pd.Series([1.0]), "to_dict()"),
        ({float("nan"): 1}, "as a key, nan"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_unusable_value_is_refused_by_its_place(job, value, cause):
    job["instruments"][1]["expiry"] = value
    with pytest.raises(lockstep.JobError) as raised:
        lockstep.price(job)
    [fault] = raised.value.faults
    assert fault.place == "instruments[1].expiry"
    assert cause in fault.cause


def test_all_unusable_values_are_listed_at_once(job):
    job["market"]["rate"] = {date(2027, 1, 4): np.nan}
    job["instruments"][1]["fixings"] = np.array([0.5, np.nan])
    job["instruments"].append(job)
    with pytest.raises(lockstep.JobError) as raised:
        lockstep.price(job)
    places = [fault.place for fault in raised.value.faults]
    assert places == ["market.rate.2027-01-04", "instruments[1].fixings[1]", "instruments[2]"]


def test_the_readers_faults_have_a_place_and_no_line(job):
    job["market"] |= {"rate": {date(2027, 1, 4): 0.01, "2027-01-04": 0.02}, "holidays": None}
    with pytest.raises(lockstep.JobError) as raised:
        lockstep.price(job)
    assert set(raised.value.faults) == {
        lockstep.Fault("market.rate.2027-01-04", "this key is repeated"),
        lockstep.Fault("market.holidays", "is empty; expected a list"),
    }
