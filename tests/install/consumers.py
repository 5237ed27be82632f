"""Builds and runs programs that use Lockstep from outside the checkout, and says what they should print."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LOCKSTEP = os.path.abspath(os.environ["LOCKSTEP"])
JOB = ROOT / "configs/european.yaml"
ALL_JOBS = sorted([*ROOT.glob("configs/*.yaml"), *ROOT.glob("tests/jobs/*.yaml")])


def run(*command, **variables):
    """The command's output. Keyword arguments are added to its environment."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def digest(job=JOB, *flags, command=LOCKSTEP):
    return json.loads(run(command, "price", job, "--format", "json", *flags))["digest"]


def build(source, folder, *options):
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options)
    run("cmake", "--build", folder, "--parallel", os.cpu_count())


def assert_host_gets_the_commands_bits(folder, *options):
    build(ROOT / "tests/install/host", folder, *options)
    run("localedef", "--inputfile", "de_DE", "--charmap", "UTF-8", folder / "de_DE.UTF-8")
    printed = run(folder / "host", *ALL_JOBS, LOCPATH=folder, LC_ALL="de_DE.UTF-8")
    flags = "--paths", 4096
    expected = (f"{digest(job, *flags)}\n{run(LOCKSTEP, 'price', job, '--format', 'csv', *flags)}" for job in ALL_JOBS)
    assert printed == "".join(expected)
