"""Data frames in and out, reports, and a read book on a new market."""

import csv
import json
import pickle
import tracemalloc

import pandas as pd
import pytest

import lockstep


@pytest.fixture
def morning(root):
    """The example, with frames in the place of its files."""
    folder = root / "configs/morning"
    return {
        "valuation_date": "2026-06-12",
        "market": folder / "friday.yaml",
        "instruments": pd.read_csv(folder / "book.csv"),
        "simulation": {"paths": 256, "generator": "sobol", "steps_per_year": 52},
        "greeks": ["delta", "gamma", "vega", "vega_by_expiry", "rho", "theta"],
        "pnl": {"market": folder / "monday.yaml", "advance": "2026-06-15"},
        "scenarios": pd.read_csv(folder / "moves.csv", index_col="date", parse_dates=True),
        "var": {"confidence": [0.975, 0.99], "rows": False},
    }


def test_frames_give_the_commands_results_and_come_back_as_frames(morning, root, command):
    flags = root / "configs/morning/job.yaml", "--paths", 256, "--units", "desk", "--format"
    expected = json.loads(command("price", *flags, "json"))
    results = pickle.loads(pickle.dumps(lockstep.price(morning, units="desk")))
    assert results.digest == expected["digest"]
    assert results.var.levels[1].es == expected["var"]["levels"][1]["es"]

    header = command("price", *flags, "totals").splitlines()[0]
    totals = results.to_pandas("totals")
    assert set(totals) == set(next(csv.reader([header]))) and results.to_csv("totals").startswith(header)
    flow = totals.query("tag_value == 'flow' and scenario == 'base'").iloc[0]
    greeks = results.to_pandas("greeks").query("`tags.desk` == 'flow' and name == 'delta' and input == 'ACME'")
    assert greeks.value.sum() == pytest.approx(flow["delta_cash[ACME]"])
    rows = results.to_pandas()
    assert rows["pnl.change"][rows["tags.desk"] == "flow"].sum() == pytest.approx(flow["pnl.change"])


def test_quotes_fixings_and_nested_cells_may_be_frames(job):
    asset = job["market"]["assets"]["ACME"]
    quotes = [{"expiry": 1.0, "strike": strike, "vol": vol} for strike, vol in [(90, 0.27), (110, 0.23)]]
    asset |= {"quotes": quotes, "fixings": {"2026-05-15": 0.1 + 99.2}, "model": {"type": "local_vol"}}
    job["instruments"][1]["fixings"] = ["2026-05-15", 0.5, 1]
    expected = lockstep.price(job).digest
    closes = pd.Series([0.1 + 99.2, None], pd.to_datetime(["2026-05-15", "2026-05-18"]), name="price")
    job["instruments"], asset["quotes"] = pd.DataFrame(job["instruments"]), pd.DataFrame(quotes)
    for fixings in (closes, closes.to_frame()):
        asset["fixings"] = fixings
        assert lockstep.price(job).digest == expected
    job["instruments"].loc[1, "strike"] = -1
    assert [(fault.place, fault.line) for fault in lockstep.Job(job).faults] == [("instruments[1].strike", 3)]


def test_rows_and_texts_are_made_only_when_they_are_asked_for(job):
    job["scenarios"] = [{"name": "grid", "grid": {"spot": [i / 1e4 for i in range(2000)]}}]
    read = lockstep.Job(job, paths=2)
    tracemalloc.start()
    results = lockstep.price(read)
    assert results[-1].id == "avg"
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(results.to_json()) / 10


def test_a_report_saves_and_shows_in_a_notebook(job, tmp_path):
    report = lockstep.report(job, title='"Desk" <b>', job_text=False)
    report.save("page.html")
    assert (tmp_path / "page.html").read_text() == report.html and "black_scholes" not in report.html
    assert report.results.digest == lockstep.price(job).digest
    assert report._repr_html_().startswith('<iframe srcdoc="&lt;!DOCTYPE') and report._repr_html_().count("<") == 2


def test_a_read_book_takes_a_new_market(job):
    read = lockstep.Job(job)
    job["market"]["assets"]["ACME"]["spot"] = 90
    job["valuation_date"] = "2026-06-16"
    assert lockstep.price(read.with_market(job["market"], "2026-06-16")).digest == lockstep.price(job).digest
    with pytest.raises(lockstep.JobError, match="market.rate: is required"):
        read.with_market({"assets": {}})
