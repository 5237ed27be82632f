"""The choice of a device, and GPUs that cannot be used, on a driver whose kernels all fail their trial."""

import json
import os
import re
from pathlib import Path

import pytest
from harness import JOB, LOCKSTEP, TRADES, digest, edit, mpirun, needs_mpi, price, ranks, run, save

DRIVER = Path(LOCKSTEP).parents[1] / "fake-driver"
pytestmark = pytest.mark.skipif(not DRIVER.exists(), reason="built without CUDA")

CALL = edit(TRADES, "  - {type: european, option: call, strike: 101, expiry: 1}\n")
FAILED_TRIAL = "a newly compiled kernel disagrees with the CPU"


def having(gpus):
    folders = ":".join(filter(None, [str(DRIVER), os.environ.get("LD_LIBRARY_PATH")]))
    return {"env": os.environ | {"FAKE_GPUS": gpus, "LD_LIBRARY_PATH": folders, "LOCKSTEP_CACHE_DIR": "cache"}}


def long_on_this_cpu():
    """Flags with which the engine expects the CPU to take over a second."""
    return "--simd", "scalar", "--paths", 20_000_000 * price()["run"]["threads"]


def test_devices_says_why_a_gpu_cannot_be_used():
    lines = run("devices", **having("h100 pascal busy prohibited")).stdout.splitlines()
    causes = [line.strip() for line in lines if "cannot be used" in line]
    assert [cause[:6] for cause in causes] == ["cuda:1", "cuda:2", "cuda:3"]
    assert "sm_60" in causes[0] and "busy" in causes[1] and "prohibited" in causes[2]


def test_a_gpu_that_is_named_must_work():
    for command in ("price", "compare"):
        done = run(command, save(JOB), "--device", "cuda:1", **having("h100 pascal"))
        assert (done.returncode, done.stdout) == (3, "") and "cuda:1 cannot be used: it is sm_60" in done.stderr


def test_compare_goes_on_without_the_gpus_that_fail():
    done = run("compare", save(CALL), **having("pascal h100 busy"))
    assert done.returncode == 0 and done.stdout.count("left out") == 3 and FAILED_TRIAL in done.stdout
    assert digest(CALL) in done.stdout
    race = json.loads(run("compare", save(CALL), "--format", "json", **having("pascal h100 busy")).stdout)
    assert [gpu["name"][:6] for gpu in race["left_out"]] == ["cuda:0", "cuda:1", "cuda:2"]
    assert "sm_60" in race["left_out"][0]["reason"]


def test_all_goes_on_without_the_gpus_that_fail():
    flags = "--paths", 10**8
    results = price(CALL, *flags, "--device", "all", **having("pascal h100"))
    assert results["digest"] == digest(CALL, *flags, "--device", "cpu")
    assert "cuda:0 cannot be used" in results["run"]["gpu_failure"]
    assert f"cuda:1 failed: {FAILED_TRIAL}" in results["run"]["gpu_failure"]
    assert not any(Path("cache").rglob("*/*"))


def test_auto_leaves_a_small_job_on_the_cpu():
    assert "gpu_failure" not in price(CALL, **having("h100"))["run"]


def test_auto_takes_the_first_usable_gpu_however_many_threads_there_are():
    results = price(CALL, *long_on_this_cpu(), "--threads", 256, **having("pascal busy h100"))
    assert results["run"]["gpu_failure"].startswith(f"cuda:2 failed: {FAILED_TRIAL}")


@needs_mpi
def test_a_rank_whose_gpu_fails_goes_on_on_the_cpu():
    flags = long_on_this_cpu()
    done = mpirun(*ranks(2, save(CALL), *flags, "--format", "json"), **having("pascal h100 h100"))
    results = json.loads(done.stdout)
    assert results["digest"] == digest(CALL, *flags[2:], "--device", "cpu")
    assert results["run"]["gpu_failure"].startswith("cuda:1 failed") and "rank 1: cuda:2 failed" in done.stderr


def test_a_trade_past_the_gpus_memory_fails_its_row():
    job = edit("[0.25, 0.5]", "{count: 100000}", edit(TRADES, TRADES.splitlines(keepends=True)[1]))
    job = edit("id: avg,", "id: avg, simulation: {paths: 256},", job)
    done = run("price", save(job), "--device", "cuda", "--gpu-memory", 1, "--format", "json", **having("h100"))
    results = json.loads(done.stdout)
    assert done.returncode == 1 and "out of memory" in results["results"][0]["message"]
    assert "limit is 1 MiB" in results["run"]["gpu_failure"]


def test_an_upper_bound_past_the_gpus_memory_does_not_end_the_run():
    terms = "option: put, strike: 100, expiry: 1, exercise: {count: 100}, simulation: {upper_bound: true, paths: 256}"
    job = edit(TRADES, f"  - {{type: bermudan, {terms}}}\n")
    done = run("price", save(job), "--device", "cuda", "--gpu-memory", 1, **having("h100"))
    assert FAILED_TRIAL in done.stderr  # of the kernel for the price, which comes next


def test_a_display_is_refused_paths_that_would_trip_its_watchdog():
    terms = "option: put, strike: 100, expiry: 1, fixings: {count: 20000}, simulation: {paths: 2}"
    names = [f"S{i}" for i in range(50)]
    assets = "".join(f"    {name}: {{spot: 100, model: {{type: black_scholes, vol: 0.2}}}}\n" for name in names)
    job = edit("  assets:\n", f"  correlation: 0.3\n  assets:\n{assets}")
    job = edit(TRADES, f"  - {{type: asian, underlying: {{worst_of: [{', '.join(names)}]}}, {terms}}}\n", job)
    done = run("price", save(job), "--device", "cuda", **having("display"))
    assert done.returncode == 3 and "watchdog" in done.stderr
    assert FAILED_TRIAL in run("price", save(CALL), "--device", "cuda", **having("display")).stderr


@pytest.mark.parametrize(("gpus", "is_oldest"), [("h100", False), ("h100 volta", True)])
def test_a_volta_gets_the_nvrtc_that_still_compiles_for_it(gpus, is_oldest):
    log = run("devices", env=having(gpus)["env"] | {"LD_DEBUG": "libs"}).stderr
    sought = re.findall(r"find library=libnvrtc\.so\.(\d+)", log)
    assert (sought[0] == "12") == is_oldest
