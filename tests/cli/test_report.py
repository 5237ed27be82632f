"""--report leaves the results alone, is checked like --output, and holds the numbers of real runs."""

import hashlib
import json
import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import JOB, LOCKSTEP, MARKET, TIMEOUT, edit, price, run, save

ASIAN = "type: asian, option: call, strike: 100, expiry: 1, fixings: {count: 12}"
BERMUDAN = "type: bermudan, option: put, strike: 102, expiry: 1, exercise: {count: 4}"


def one_trade(terms, simulation=""):
    return f"market:\n{MARKET}simulation: {{training_paths: 4096, {simulation}}}\ninstruments: [{{{terms}}}]\n"


def page_data():
    return json.loads(re.search(r'id="data">(.*?)</script>', Path("r.html").read_text())[1])


@pytest.mark.parametrize(
    ("terms", "simulation"),
    [
        (ASIAN, ""),
        (ASIAN, "precision: single"),
        (ASIAN, "generator: mt19937"),
        (ASIAN, "generator: mt2203, antithetic: true"),
        (ASIAN, "generator: sobol, replicates: 5"),
        (ASIAN + ", quantity: -3", "generator: philox, control_variate: true"),
        (BERMUDAN, "control_variate: true"),
    ],
)
def test_each_point_of_convergence_is_the_row_of_a_run_of_that_length(terms, simulation):
    job = one_trade(terms, simulation)
    reported = price(job, "--paths", 30_001, "--report", "r.html")
    assert reported["digest"] == price(job, "--paths", 30_001)["digest"] == page_data()["run"]["digest"]
    points = page_data()["trades"][0]["charts"]["convergence"]
    assert len(points) >= 6 and points[-1]["paths"] == reported["results"][0]["paths"]
    for point in points[:2] + points[-3:]:
        row = price(job, "--paths", point["paths"])["results"][0]
        assert (point["paths"], point["price"], point["error"]) == (row["paths"], row["price"], row["std_error"])


def test_convergence_ends_where_a_tolerance_stopped():
    row = price(one_trade(ASIAN, "tolerance: 0.02"), "--report", "r.html")["results"][0]
    *shorter, last = page_data()["trades"][0]["charts"]["convergence"]
    assert (last["paths"], last["price"], last["error"]) == (row["paths"], row["price"], row["std_error"])
    assert shorter[-1]["paths"] < row["paths"] and shorter[0]["error"] > 0.02


@pytest.mark.parametrize("terms", [ASIAN, BERMUDAN, ASIAN + ", simulation: {generator: sobol, replicates: 64}"])
def test_paths_and_payoffs_are_the_runs_own(terms):
    row = price(one_trade(terms, "paths: 4096"), "--report", "r.html")["results"][0]
    charts = page_data()["trades"][0]["charts"]
    line = charts["paths"]["lines"][7]
    explained = json.loads(run("explain", "job.yaml", "--path", 7, "--format", "json").stdout)
    assert line["value"] == explained["value"]
    assert line["levels"] == pytest.approx([100] + [step["level"] for step in explained["steps"]], rel=1e-6)

    payoff = charts["payoff"]
    width = (payoff["high"] - payoff["low"]) / len(payoff["bins"])
    masses = [(payoff["low"] + (i + 0.5) * width, count) for i, count in enumerate(payoff["bins"])]
    masses += [(atom["value"], atom["count"]) for atom in payoff["atoms"]]
    masses += [(payoff["low"], payoff["below"]), (payoff["high"], payoff["above"])]
    assert sum(count for _, count in masses) == 4096
    assert sum(value * count for value, count in masses) / 4096 == pytest.approx(row["price"], abs=width / 5)


def test_page_keeps_standard_input_the_files_that_it_names_and_the_command():
    market = save(MARKET, "my market.yaml")
    job = edit(f"market:\n{MARKET}", f"market: {market}\n")
    assert run("price", "-", "--seed", 2**64 - 1, "--report", "r.html", "-o", "it's out", input=job).returncode == 0
    data = page_data()
    assert [(file["name"], file["text"]) for file in data["run"]["files"]] == [("<stdin>", job), (market, MARKET)]
    assert data["run"]["files"][0]["sha256"] == hashlib.sha256(job.encode()).hexdigest()
    assert data["run"]["command"] == f"lockstep price - --seed {2**64 - 1} --report r.html -o 'it'\\''s out'"
    assert data["samplings"]["list"][0]["seed"] == str(2**64 - 1)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--report", "job.yaml"], 2, "--report: is the job's own file"),
        (["--report", "out", "-o", "./out"], 2, "--report: is the same file as --output"),
        (["--report", "link", "-o", "out"], 2, "--report: is the same file as --output"),
        (["--report", "out", "--checkpoint", "out"], 2, "--report: is the same file as --checkpoint"),
        (["--report", "-"], 2, "--report: needs the name of a file"),
        (["--report", ""], 2, "--report: needs the name of a file"),
        (["--report", "absent/r.html"], 3, "cannot write absent/r.html"),
        (["--report", "."], 3, "cannot write ."),
    ],
)
def test_destination_is_refused_before_a_run_that_would_not_end(flags, status, message):
    os.symlink("out", "link")
    done = run("price", save(JOB), "--paths", 2**40, *flags)
    assert (done.returncode, done.stdout, sorted(os.listdir())) == (status, "", ["job.yaml", "link"])
    assert message in done.stderr


def test_results_may_go_to_a_pipe_by_name():
    assert price(JOB, "-o", "/dev/stdout", "--report", "r.html")["digest"] == page_data()["run"]["digest"]


def test_failure_to_write_keeps_the_old_page_and_still_prints_the_results():
    done = run("price", save(JOB), "--report", save("old", "r.html"), limit=(resource.RLIMIT_FSIZE, 1000))
    assert done.returncode == 3 and "digest" in done.stdout
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"job.yaml": JOB, "r.html": "old"}


def test_interrupt_after_the_prices_writes_no_page():
    job = save(one_trade(edit("12", "1000", ASIAN), "paths: 32768"))
    call = [LOCKSTEP, "price", job, "--device", "cpu", "--simd", "scalar", "--checkpoint", "c", "--report", "r.html"]
    with subprocess.Popen(call, stderr=subprocess.DEVNULL) as process:
        # A run this short saves its checkpoint when it has its prices, and the charts then take as long again.
        while not Path("c").exists() and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 130
    assert not Path("r.html").exists()
