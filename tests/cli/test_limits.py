"""What is at a limit is accepted, and what is past it is refused, in 2 GiB of memory."""

import resource

import pytest
from harness import JOB, TRADES, edit, run, save

MIB = 2**20


def padded(size):
    lines, rest = divmod(size - len(JOB), 1024)
    return JOB + ("#" * 1023 + "\n") * lines + "#" * rest


def trades(count):
    return edit(TRADES, "  - &t {type: european, option: call, strike: 100, expiry: 1}\n" + "  - *t\n" * (count - 1))


def fixings(schedule):
    return edit("[0.25, 0.5]", schedule)


def bomb(form):
    levels = (f"x-{i}: &a{i} " + form.format(", ".join([f"*a{i - 1}"] * 10)) + "\n" for i in range(1, 20))
    return "x-0: &a0 {quantity: 1}\n" + "".join(levels) + edit("id: call", "<<: *a19")


CASES = {
    "most bytes": (lambda: padded(64 * MIB), 0, ""),
    "bytes": (lambda: padded(64 * MIB + 1), 2, "64 MiB"),
    "bytes in two files": (lambda: edit(TRADES, f"  {save(padded(64 * MIB), 'trades.yaml')}\n"), 2, "64 MiB"),
    "most trades": (lambda: trades(200_000), 0, ""),
    "trades": (lambda: trades(200_001), 2, "200000 trades"),
    "most times": (lambda: fixings("{count: 100000}"), 0, ""),
    "counted times": (lambda: fixings("{count: 100001}"), 1, "100000 times"),
    "vast count": (lambda: fixings("{count: 1e15}"), 1, "100000 times"),
    "listed times": (lambda: fixings(str([i / 1e6 for i in range(100_001)])), 1, "100000 times"),
    "periodic times": (lambda: fixings("{every: 1D, start: -199Y, end: 199Y, roll: none}"), 1, "100000 times"),
    "holidays": (lambda: edit("  rate", f"  holidays: {['2026-12-25'] * 10_001}\n  rate"), 2, "at most 10000"),
    "name": (lambda: edit("id: call", "id: " + "x" * 1001), 1, "1000 bytes"),
    "alias bomb": (lambda: bomb("[{}]"), 2, "aliases"),
    "merge bomb": (lambda: bomb("{{<<: [{}]}}"), 2, "aliases"),
    "alias cycle": (lambda: "x-a: &a [*a]\n" + JOB, 2, "alias"),
    "most nesting": (lambda: "x-a: " + "[" * 63 + "]" * 63 + "\n" + JOB, 0, ""),
    "nested brackets": (lambda: "x-a: " + "[" * 64 + "]" * 64 + "\n" + JOB, 2, "nested"),
    "nested blocks": (lambda: "- " * 100_000 + "x", 2, "nested"),
    "open brackets": (lambda: "x-a: " + "[" * 10 * MIB, 2, "at most"),
    "inline entries": (lambda: "x-a:\n- [" + "1," * 10 * MIB + "1]\n" + JOB, 2, "at most"),
}


@pytest.mark.parametrize("name", CASES)
def test_limit(name, tmp_path):
    make, status, message = CASES[name]
    done = run("check", save(make()), limit=(resource.RLIMIT_AS, 2048 * MIB))
    for file in tmp_path.iterdir():  # pytest would keep them, and they are large
        file.unlink()
    assert done.returncode == status and message in done.stderr
