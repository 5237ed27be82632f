"""Jobs, and the command that was installed with the package. Every test runs in an empty directory of its own."""

import subprocess
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def command():
    """Runs it, and gives what it printed."""
    program = Path(sysconfig.get_path("scripts"), "lockstep")
    return lambda *arguments: subprocess.check_output([program, *map(str, arguments)], encoding="utf-8")


@pytest.fixture
def job():
    return {
        "valuation_date": "2026-06-15",
        "market": {"rate": 0.03, "assets": {"ACME": {"spot": 100, "model": {"type": "black_scholes", "vol": 0.25}}}},
        "simulation": {"paths": 1000},
        "instruments": [
            {"id": "call", "type": "european", "option": "call", "strike": 100, "expiry": "2027-06-15"},
            {"id": "avg", "type": "asian", "option": "put", "strike": 100, "expiry": 1, "fixings": {"count": 12}},
        ],
    }
