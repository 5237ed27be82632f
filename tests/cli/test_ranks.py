"""lockstep-mpi, and checkpoints across a kill."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import (
    JOB,
    LOCKSTEP,
    MPI_PROGRAM,
    MPIRUN,
    TIMEOUT,
    digest,
    edit,
    mpirun,
    needs_mpi,
    ranks,
    run,
    save,
    start_and_wait_for,
)


@needs_mpi
@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_same_digest_from_any_number_of_ranks(count):
    done = mpirun(*ranks(count, "-", "--paths", 300_001, "--format", "json"), input=JOB)
    assert (done.returncode, done.stderr) == (0, "")
    results = json.loads(done.stdout)
    assert results["digest"] == digest(JOB, "--paths", 300_001)
    assert results["run"].get("ranks", 1) == count


@needs_mpi
@pytest.mark.parametrize(
    ("first", "second", "status", "message"),
    [
        ("bad.yaml", "bad.yaml", 2, "bad.yaml:3:9: market.rate"),
        ("job.yaml --bogus", "job.yaml --bogus", 2, "--bogus"),
        ("job.yaml", "absent.yaml", 2, "rank 1: absent.yaml"),
        ("job.yaml", "job.yaml --seed 3", 2, "the ranks have different jobs"),
        ("job.yaml", "job.yaml --device cuda:99", 3, "rank 1: lockstep: "),
        ("job.yaml -o absent/out", "job.yaml -o absent/out", 3, "cannot write"),
        ("faulty.yaml", "faulty.yaml", 1, "instruments[0].strike"),
    ],
)
def test_a_fault_ends_all_ranks_with_one_message(first, second, status, message):
    save(JOB)
    save(edit("0.03", "3"), "bad.yaml")
    save(edit("101", "-1"), "faulty.yaml")
    done = mpirun(*ranks(1, *first.split()), ":", *ranks(2, *second.split()))
    assert (done.returncode, done.stderr.count(message)) == (status, 1), done.stderr
    assert done.stdout.count("digest") == (status == 1)


# With a cap that is never reached, so that the first trades are done and the last is under way.
ENDLESS = (
    JOB + "  - {id: slow, type: european, option: put, strike: 90, expiry: 3, simulation: {paths: 1e12}}\n"
).replace("paths: 1000,", "paths: 1e6,")


def paths_in_checkpoint():
    done = run("price", save(edit("1e12", "1e3", ENDLESS), "short.yaml"), "--checkpoint", "saved")
    assert done.returncode == 2
    return int(done.stderr.split("holds ")[1].split()[0])


@pytest.mark.parametrize("resume_on", [0, pytest.param(3, marks=needs_mpi)])
def test_resumes_after_kill(resume_on):
    options = ["--checkpoint", "saved", "--device", "cpu", "--threads", "1"]
    process = start_and_wait_for("saved", [LOCKSTEP, "price", save(ENDLESS), *options, "--simd", "scalar"])
    process.kill()
    process.wait()
    job = edit("1e12", str(paths_in_checkpoint() + 1_000_001), ENDLESS)
    arguments = [save(job), "--checkpoint", "saved", "--format", "json"]
    done = mpirun(*ranks(resume_on, *arguments)) if resume_on else run("price", *arguments)
    assert json.loads(done.stdout)["digest"] == digest(job)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_end_saves_the_checkpoint(stop):
    process = start_and_wait_for("saved", [LOCKSTEP, "price", save(ENDLESS), "--checkpoint", "saved", "--threads", "1"])
    os.remove("saved")  # so only the last save can bring it back
    process.send_signal(stop)
    assert process.wait(TIMEOUT) == 128 + stop
    assert sorted(os.listdir()) == ["job.yaml", "saved"] and paths_in_checkpoint() > 0


def test_a_checkpoint_serves_one_run_at_a_time():
    os.symlink("saved", "alias")
    first = start_and_wait_for("saved", [LOCKSTEP, "price", save(ENDLESS), "--checkpoint", "saved", "--threads", "1"])
    try:
        for name in ("saved", "alias"):
            second = run("price", "job.yaml", "--checkpoint", name)
            assert second.returncode == 2 and "in use by another run" in second.stderr
        assert run("price", save(JOB, "other.yaml"), "--checkpoint", "other").returncode == 0
    finally:
        first.kill()
        first.wait()
    assert paths_in_checkpoint() > 0


@needs_mpi
@pytest.mark.parametrize(
    ("flags", "is_bound"), [([], False), (["--map-by", "node"], False), (["--bind-to", "hwthread"], True)]
)
def test_a_lone_rank_takes_every_core_unless_it_was_bound_on_purpose(flags, is_bound):
    done = mpirun(*flags, *ranks(1, save(JOB), "--format", "json"))
    cores = json.loads(run("price", "job.yaml", "--format", "json").stdout)["run"]["threads"]
    threads = json.loads(done.stdout)["run"]["threads"]
    assert threads == (1 if is_bound else cores)


@needs_mpi
def test_a_wrappers_binding_is_kept():
    wrapper = "taskset", "-c", str(min(os.sched_getaffinity(0)))
    done = mpirun("-n", "1", *wrapper, MPI_PROGRAM, "price", save(JOB), "--format", "json")
    assert json.loads(done.stdout)["run"]["threads"] == 1


@needs_mpi
def test_a_killed_rank_ends_the_run():
    process = start_and_wait_for("saved", [*MPIRUN, *ranks(2, save(ENDLESS), "--checkpoint", "saved")])
    children = subprocess.check_output(["pgrep", "-P", str(process.pid)], text=True).split()
    os.kill(int(children[-1]), signal.SIGKILL)
    assert process.wait(TIMEOUT) != 0
    assert paths_in_checkpoint() > 0


@pytest.mark.parametrize("name", ["job.yaml", "out", "", "."])
def test_checkpoint_never_replaces_another_file(name):
    done = run("price", save(JOB), "--checkpoint", name, "-o", "out")
    assert done.returncode == 2
    assert os.listdir() == ["job.yaml"] and Path("job.yaml").read_text() == JOB


@needs_mpi
def test_rank_0_writes_the_report():
    done = mpirun(*ranks(2, "-", "--report", "r.html"), input=JOB)
    assert (done.returncode, done.stderr, os.listdir()) == (0, "", ["r.html"])
    page = Path("r.html").read_text()
    assert digest() in page and json.dumps(JOB) in page and "mpirun -n 2 lockstep-mpi price - --report r.html" in page
