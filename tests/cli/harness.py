"""A clean job, and the means to edit it and run the command on it."""

import json
import os
import resource
import subprocess
import time
from pathlib import Path

import pytest

LOCKSTEP = os.path.abspath(os.environ["LOCKSTEP"])
TIMEOUT = 120  # seconds; it only ends a hang

MARKET = """\
  rate: 0.03
  assets:
    ACME:
      spot: 100
      model: {type: black_scholes, vol: 0.07}
"""
TRADES = """\
  - {id: call, type: european, option: call, strike: 101, expiry: 1}
  - {id: avg, type: asian, option: put, strike: 102, expiry: 0.5, fixings: [0.25, 0.5]}
  - {id: out, type: barrier, option: call, strike: 95, expiry: 2, knock: out, lower: 90, monitoring: continuous}
"""
TODAY = "valuation_date: 2026-06-15\n"
JOB = f"{TODAY}market:\n{MARKET}simulation: {{paths: 1000, seed: 10}}\ninstruments:\n{TRADES}"


def edit(old, new, job=JOB):
    assert old in job
    return job.replace(old, new, 1)


def run(*arguments, limit=None, **options):
    """`limit` is a resource and its cap."""
    cap = limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1])))
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
    return subprocess.run([LOCKSTEP, *map(str, arguments)], preexec_fn=cap, timeout=TIMEOUT, **options)


def save(job, name="job.yaml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(job if isinstance(job, bytes) else job.encode())
    return name


def price(job=JOB, *arguments, name="job.yaml", **options):
    done = run("price", save(job, name), "--format", "json", *arguments, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def digest(*arguments, **options):
    return price(*arguments, **options)["digest"]


MPI_PROGRAM = LOCKSTEP + "-mpi"
MPIRUN = ["mpirun", "--oversubscribe", "--allow-run-as-root", "--quiet", "--mca", "btl", "self,vader"]
needs_mpi = pytest.mark.skipif(not Path(MPI_PROGRAM).exists(), reason="built without MPI")


def ranks(count, *arguments):
    return ["-n", str(count), MPI_PROGRAM, "price", *map(str, arguments)]


def mpirun(*arguments, **options):
    return subprocess.run([*MPIRUN, *arguments], capture_output=True, text=True, timeout=TIMEOUT, **options)


def start_and_wait_for(pattern, command):
    """Returns the process once a file's name matches."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    deadline = time.monotonic() + TIMEOUT
    while not any(Path().glob(pattern)):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    return process
