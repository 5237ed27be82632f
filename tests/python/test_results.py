"""Python gets the command's results, in Python's forms."""

import io
import json
import math
import pickle
import re
import subprocess
import sys
import sysconfig
from datetime import date
from importlib import metadata, resources
from pathlib import Path

import pandas as pd
import pytest

import lockstep


def test_every_example_job_has_the_commands_bits(root, command):
    jobs = sorted(root.glob("configs/*.yaml"))
    assert jobs
    for job in jobs:
        results = lockstep.price(job, paths=4096, seed=7, generator="philox")
        arguments = "price", job, "--paths", 4096, "--seed", 7, "--generator", "philox", "--format"
        expected = json.loads(command(*arguments, "json"))
        assert results.digest == expected["digest"]
        assert [row.price for row in results] == [row["price"] for row in expected["results"]]
        assert json.loads(results.to_json())["results"] == expected["results"]
        assert results.to_csv() == command(*arguments, "csv")


def test_rows_are_found_by_position_id_and_scenario(job):
    results = lockstep.price(job, threads=1, device="cpu")
    assert results[1] is results[-1] is results["avg"] is results["avg", "base"] is results[1:][0]
    assert "avg" in results and "other" not in results
    assert (results[0].id, results[0].status, results[0].paths, results[0].change) == ("call", "ok", 1000, None)
    assert (results.run.device, results.run.threads, results.numerics) == ("cpu", 1, lockstep.numerics_version)
    assert f"digest {results.digest}" in str(results)
    with pytest.raises(KeyError):
        results["other"]


def test_a_faulty_trade_fails_its_own_line_of_the_frame(job):
    job["instruments"][0]["strike"] = "ten"
    results = lockstep.price(job)
    frame = results.to_pandas()
    pd.testing.assert_frame_equal(frame, pd.DataFrame(results))
    assert list(frame) == ["id", "scenario", "status", "price", "std_error", "paths", "warnings", "message"]
    assert list(frame.status) == ["error", "ok"]
    assert math.isnan(frame.price[0]) and frame.price[1] == results["avg"].price
    assert results.faults == results[0].faults == lockstep.Job(job).faults
    assert [fault.place for fault in results.faults] == ["instruments[0].strike"]
    assert str(results.faults[0]) == f'{frame.message[0]} (id "call")'


def test_json_csv_and_the_frame_have_the_same_figures():
    spec = {
        "market": {"rate": 0.05, "assets": {"A": {"spot": 100, "model": {"type": "black_scholes", "vol": 0.2}}}},
        "simulation": {"paths": 1024, "generator": "sobol", "upper_bound": True},
        "instruments": [{"type": "bermudan", "option": "put", "strike": 100, "expiry": 1, "exercise": [0.5]}],
        "greeks": ["delta"],
        "scenarios": [{"name": "down", "spot": -0.1}],
    }
    results = lockstep.price(spec)
    in_json = {key for row in json.loads(results.to_json())["results"] for key in row} - {"greeks"}
    assert {"replicates", "upper_bound", "change", "exercise"} <= in_json
    assert all(hasattr(results[0], key) for key in in_json)
    csv = pd.read_csv(io.StringIO(results.to_csv()), float_precision="round_trip")
    assert set(csv) == set(results.to_pandas()) == in_json | {"delta[A]", "delta[A]_std_error", "message"}
    for line, row in zip(csv.to_dict("records"), results, strict=True):
        assert (line["replicates"], line["upper_bound"]) == (row.replicates, row.upper_bound)
        chances = [tuple(map(float, pair.split("="))) for pair in line["exercise"].split()]
        assert chances == [(chance.time, chance.probability) for chance in row.exercise]


def test_a_foreign_row_has_its_local_price(root):
    results = lockstep.price(root / "configs/currencies.yaml", paths=1024)
    row = results["in-euros"]
    assert (results.reporting_currency, row.currency) == ("USD", "EUR")
    assert row.price == pytest.approx(1.1 * row.local_price, rel=1e-14)
    for frame in (results.to_pandas(), pd.read_csv(io.StringIO(results.to_csv()), float_precision="round_trip")):
        assert (frame.currency[0], frame.local_price[0]) == (row.currency, row.local_price)


def test_a_product_is_solved_and_bounded():
    events = [{"at": [0.5], "do": "pay coupon; issuer may pay 100"}, {"at": [1], "do": "pay coupon + spot()"}]
    spec = {
        "market": {"rate": 0.05, "assets": {"A": {"spot": 100, "model": {"type": "black_scholes", "vol": 0.2}}}},
        "simulation": {"paths": 4096, "training_paths": 4096, "upper_bound": True},
        "products": {"callable": {"parameters": {"coupon": "number"}, "events": events}},
        "instruments": [{"type": "callable", "coupon": 1, "solve": {"for": "coupon", "price": 100}}],
    }
    results = lockstep.price(spec)
    row = results[0]
    assert abs(row.price - 100) < row.std_error and row.lower_bound <= row.upper_bound == row.price
    assert json.loads(results.to_json())["results"][0]["solved"] == {
        "value": row.solved,
        "std_error": row.solved_std_error,
    }
    csv = pd.read_csv(io.StringIO(results.to_csv()), float_precision="round_trip")
    assert set(csv) == set(results.to_pandas())
    assert (csv.solved[0], csv.lower_bound[0]) == (row.solved, row.lower_bound)


def test_greeks_become_columns_and_exercise_records():
    fields = {"id": "put", "scenario": "base", "status": "ok", "price": 6.0, "std_error": 0.5, "paths": 8}
    fields["greeks"] = [
        {"name": "delta", "input": "ACME", "value": -0.4, "std_error": 0.01},
        {"name": "theta", "input": "", "value": -2.0, "std_error": 0.02},
    ]
    fields |= {"upper_bound": 6.1, "exercise": [{"time": 1.0, "date": "2027-06-15", "probability": 0.3}]}
    row = lockstep.Row(fields | {"warnings": []})
    assert list(pd.DataFrame([row]))[6:-2] == [
        "upper_bound",
        "delta[ACME]",
        "delta[ACME]_std_error",
        "theta",
        "theta_std_error",
        "exercise",
    ]
    assert (row["delta[ACME]"], row.greeks[1].value, row.upper_bound) == (-0.4, -2.0, 6.1)
    assert row.exercise[0].date == date(2027, 6, 15)


def test_a_faulty_file_raises_its_faults_as_data(job):
    job["market"]["rate"] = "high"
    Path("job.json").write_text(json.dumps(job, indent=1))
    with pytest.raises(lockstep.JobError, match=r"^job.json:4:11: market.rate: ") as raised:
        lockstep.price("job.json")
    [fault] = raised.value.faults
    assert (fault.place, fault.file, fault.line, fault.column) == ("market.rate", "job.json", 4, 11)
    assert pickle.loads(pickle.dumps(raised.value)).faults == (fault,)


@pytest.mark.parametrize(
    "options",
    [{"device": "abacus"}, {"threads": -1}, {"simd": "mmx"}, {"block_size": 4096}, {"gpu_memory_bytes": -1}],
    ids=str,
)
def test_an_engines_options_are_checked(options):
    with pytest.raises(lockstep.JobError) as raised:
        lockstep.Engine(**options)
    assert [fault.place for fault in raised.value.faults] == list(options)


def test_other_mistakes_say_what_is_wrong(job):
    with pytest.raises(lockstep.DeviceError):
        lockstep.price(job, device="cuda:999")
    with pytest.raises(lockstep.JobError, match="absent.yaml: cannot be read"):
        lockstep.price("absent.yaml")
    with pytest.raises(lockstep.JobError, match="^paths: .*whole number"):
        lockstep.price(job, paths=2.5)
    with pytest.raises(lockstep.JobError, match="from_text"):
        lockstep.price("market: {}\ninstruments: []")
    with pytest.raises(TypeError, match="never changes"):
        lockstep.price(lockstep.Job(job), seed=1)


def test_where_it_runs_changes_nothing(job):
    engines = [lockstep.Engine("cpu", threads=3, simd=simd) for simd in lockstep.this_machine().simd]
    engines.append(lockstep.Engine("all", gpu_memory_bytes=2**28))
    assert {engine.price(job).digest for engine in engines} == {lockstep.price(job).digest}


def test_results_can_be_pickled(job):
    results = lockstep.price(job)
    copy = pickle.loads(pickle.dumps(results))
    assert (list(copy), copy["avg"].price, copy.to_csv()) == (list(results), results["avg"].price, results.to_csv())


def test_the_package_is_typed_and_has_one_version(command):
    assert resources.files("lockstep").joinpath("py.typed").is_file()
    assert lockstep.__version__ == metadata.version("lockstep-mc") == command("--version").split()[1]


def test_importing_loads_neither_pandas_nor_cuda():
    script = "import sys, lockstep; print(list(sys.modules), open('/proc/self/maps').read())"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "_native" in loaded
    assert not re.search(r"'pandas'|libcuda|libnvrtc", loaded)


def test_the_module_and_the_command_can_find_nvrtc():
    for file in (Path(lockstep._native.__file__), Path(sysconfig.get_path("scripts"), "lockstep")):
        names = re.findall(rb"libnvrtc\.so\.\d+", file.read_bytes())
        if not names:
            pytest.skip("built without CUDA")
        [folders] = re.findall(r"PATH.*\[(.*)\]", subprocess.check_output(["readelf", "--dynamic", file], text=True))
        assert any(Path(folder, names[0].decode()).exists() for folder in folders.split(":"))


def test_the_example_runs(root):
    printed = subprocess.check_output([sys.executable, root / "examples/price.py"], text=True)
    assert "asian 110" in printed and "NaN" not in printed


def test_netting_sets_are_records_and_frames(job):
    credit = {"counterparty": {"hazard": 0.02, "recovery": 0.4}}
    job["instruments"] = [trade | {"netting_set": "BANK"} for trade in job["instruments"]]
    job["instruments"].append({"type": "forward", "expiry": 1, "netting_set": "FUND"})
    job["exposure"] = {"times": [0.5, 1], "greeks": ["delta"], "netting_sets": {"BANK": credit, "FUND": credit}}
    results = pickle.loads(pickle.dumps(lockstep.price(job)))
    bank, fund = results.netting_sets.values()
    assert bank.cva == pytest.approx(sum(trade.cva for trade in bank.trades))
    assert (bank.profile[1].date, bank.trades[0].fit) == (date(2027, 6, 15), None)
    assert (fund.status, math.isnan(fund.cva), fund.faults[0]) == ("error", True, results.faults[-1])
    assert results.to_pandas("netting_sets")["delta[ACME]"][0] == bank.greeks[0].value
    frame = results.to_pandas("profiles")
    assert list(frame["pfe[95%]"]) == [point.pfe[0] for point in bank.profile]
    assert list(frame) == [name for name in pd.read_csv(io.StringIO(results.to_csv("profiles"))) if name != "status"]
