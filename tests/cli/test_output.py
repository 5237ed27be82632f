"""The three formats say the same, and --output writes all of it or nothing."""

import contextlib
import csv
import io
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import JOB, LOCKSTEP, TIMEOUT, TRADES, digest, edit, price, run, save

EXPIRED = edit("expiry: 1", "expiry: -1D")


def csv_rows(job):
    return list(csv.DictReader(io.StringIO(run("price", save(job), "--format", "csv").stdout)))


def test_json():
    result = price(EXPIRED, "--device", "cpu", "--threads", 3)
    assert result["version"] == 1 and result["numerics"] >= 1 and re.fullmatch("[0-9a-f]{64}", result["digest"])
    assert (result["run"]["device"], result["run"]["threads"]) == ("cpu", 3)
    rows = [(row["id"], row["scenario"], row["status"], row["paths"], row["price"] > 0) for row in result["results"]]
    assert rows == [("call", "base", "expired", 0, False)] + [(i, "base", "ok", 1000, True) for i in ("avg", "out")]


def test_table_has_an_interval_and_the_digest():
    result, table = price(), run("price", "job.yaml").stdout
    assert "95%" in table and result["digest"] in table
    for row, line in zip(result["results"], table.splitlines()[1:4], strict=True):
        name, *numbers = line.replace(" to ", " ").split()
        mean, error = row["price"], row["std_error"]
        expected = [mean, error, mean - 1.96 * error, mean + 1.96 * error, 1000]
        assert (name, list(map(float, numbers))) == (row["id"], pytest.approx(expected, abs=error / 10))


@pytest.mark.parametrize("amount", [0.1 + 0.2, -1 / 3, 1e-300, 1.2345678901234567e250])
def test_numbers_read_back_to_the_same_bits(amount):
    job = JOB + f"  - {{type: digital, option: call, strike: 1, expiry: 0, quantity: {amount!r}}}\n"
    rows = [(row["price"], row["std_error"]) for row in price(job)["results"]]
    assert rows[-1] == (amount, 0)
    assert [(float(row["price"]), float(row["std_error"])) for row in csv_rows(job)] == rows


@pytest.mark.parametrize(
    ("name", "guard"),
    [(name, "") for name in ["a,b", 'say "x"', "two\nlines", "Nestlé", "007"]]
    + [(name, "'") for name in ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1"]],
)
def test_text_in_csv_stays_text(name, guard):
    assert [row["id"] for row in csv_rows(edit("id: call", f"id: {json.dumps(name)}"))] == [guard + name, "avg", "out"]


def test_faulty_row_in_csv_has_a_message_and_no_price():
    row = csv_rows(edit("101", "x"))[0]
    assert (row["status"], row["price"]) == ("error", "") and "strike" in row["message"]


@pytest.mark.parametrize(("name", "start"), [("out.json", "{"), ("out.csv", "id,"), ("out.txt", "id ")])
def test_output_replaces_the_file_in_the_format_of_its_ending(name, start):
    Path(save("old", name)).chmod(0o600)
    done = run("price", save(JOB), "--output", name)
    assert (done.returncode, done.stdout, sorted(os.listdir())) == (0, "", ["job.yaml", name])
    assert Path(name).read_text().startswith(start) and Path(name).stat().st_mode & 0o777 == 0o600


def test_output_through_a_link_keeps_the_link():
    os.symlink(save("old", "real.json"), "link.json")
    run("price", save(JOB), "--output", "link.json")
    assert Path("link.json").is_symlink() and json.loads(Path("real.json").read_text())["digest"] == digest()


@pytest.mark.parametrize(
    ("output", "flags", "status"),
    [(name, [], 3) for name in ["old.json", "new.json", "absent/new.json", "."]]
    + [("old.json", ["--paths", 1], 2), ("job.yaml", [], 2)],
)
def test_failure_leaves_every_file_as_it_was(output, flags, status):
    save("old", "old.json")
    done = run("price", save(JOB), "--output", output, *flags, limit=(resource.RLIMIT_FSIZE, 100))
    assert done.returncode == status and done.stderr
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"job.yaml": JOB, "old.json": "old"}


def test_failure_of_standard_output():
    with open("out", "w") as out:
        assert run("price", save(JOB), stdout=out, limit=(resource.RLIMIT_FSIZE, 100)).returncode == 3


@pytest.mark.parametrize("option", ["--output", "--report"])
def test_a_job_on_standard_input_is_not_overwritten(option):
    with open(save(JOB)) as redirected:
        for source in ({"stdin": redirected}, {"input": JOB}):
            done = run("price", "-", option, "job.yaml", **source)
            assert done.returncode == 2 and "the job's own file" in done.stderr
    assert Path("job.yaml").read_text() == JOB


ENDLESS = "--paths", 2**40, "--device", "cpu"


@pytest.mark.parametrize("output", ["x" * 300, "absent/", "job.yaml/out", "/dev/absent", "/proc/out", "/dev/fd/77"])
def test_an_output_that_cannot_be_made_is_refused_before_the_run(output):
    done = run("price", save(JOB), *ENDLESS, "--output", output)
    assert (done.returncode, os.listdir()) == (3, ["job.yaml"])


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a second user")
def test_another_users_file_in_a_sticky_folder_is_refused_before_the_run():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o1777)
        program = shutil.copy(LOCKSTEP, folder)
        theirs = Path(save("theirs", f"{folder}/out.json"))
        theirs.chmod(0o666)
        call = [program, "price", "-", *map(str, ENDLESS), "--output", theirs]
        done = subprocess.run(call, input=JOB, user=65534, cwd=folder, text=True, capture_output=True, timeout=TIMEOUT)
        assert (done.returncode, theirs.read_text()) == (3, "theirs") and "not permitted" in done.stderr


def test_a_signal_during_a_long_write_leaves_the_old_file_and_no_draft():
    trade = f"  - {{id: {'x' * 900}%d, type: european, option: call, strike: 100, expiry: 1}}\n"
    grid = f"scenarios: [{{name: g, grid: {{spot: {[i / 1000 for i in range(199)]}}}}}]\n"
    job = edit(TRADES, "".join(trade % i for i in range(500)) + grid)
    process = subprocess.Popen([LOCKSTEP, "price", save(job), "--paths", "2", "-o", save("old", "out.json")])
    while process.poll() is None and not any(size > 1 for size in sizes_of_drafts()):
        pass
    process.terminate()
    assert process.wait(TIMEOUT) == 128 + signal.SIGTERM
    assert sorted(os.listdir()) == ["job.yaml", "out.json"] and Path("out.json").read_text() == "old"


def sizes_of_drafts():
    for draft in Path().glob(".lockstep-*"):
        with contextlib.suppress(FileNotFoundError):
            yield draft.stat().st_size
