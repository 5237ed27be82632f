"""A message names its trade, is easy to read, and cannot drive the terminal."""

import json
import re

import pytest
from harness import JOB, TODAY, TRADES, edit, run, save


def complaint(job):
    return run("price", save(job)).stderr


def test_a_trade_is_named_by_its_id_if_it_has_one():
    assert complaint(edit("101", "-1")).endswith('instruments[0].strike: must not be negative, and is -1 (id "call")\n')
    assert complaint(edit("101", "-1", edit("id: call, ", ""))).endswith("and is -1\n")


def test_so_is_one_that_fails_in_a_scenario_or_on_a_path():
    assert '(id "avg")' in complaint(JOB + "scenarios: [{name: calm, vol: -0.5}]\n")
    script = "  - {id: root, type: script, events: [{at: [1], do: pay sqrt(spot() - 100)}]}\n"
    assert complaint(JOB + script).endswith('(id "root")\n')


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("101", repr(-0.1 - 0.2), "is -0.3 "),
        ("0.07", repr(16 / 3), "5.3333333 is above 5"),
        ("0.03", "1.0000000001", "1.0000000001 is outside -1 to 1"),  # rounded, it would be inside
        ("[0.25, 0.5]", f"[{0.1 + 0.2!r}, 0.3]", "time 0.3 is listed twice"),
    ],
)
def test_numbers_are_rounded(old, new, shown):
    assert shown in complaint(edit(old, new))


def test_every_missing_fixing_is_listed():
    job = edit("[0.25, 0.5]", "[-3M, -2M, -1M, 0.5]", edit("spot: 100", "spot: 100\n      fixings: {-2M: 99}"))
    assert "needs the fixings of ACME at 2026-03-15, 2026-05-15; add them" in complaint(job)
    assert "at time -0.25, -1M; add them" in complaint(edit(TODAY, "", job))


def test_each_assets_missing_fixings_are_listed():
    job = edit("  assets:\n", "  correlation: 0\n  assets:\n    B: {spot: 9, model: {type: black_scholes, vol: 0.1}}\n")
    terms = "option: put, strike: 9, expiry: 1, fixings: [-2D, -1D, 1]"
    asian = f"  - {{type: asian, underlying: {{best_of: [ACME, B]}}, {terms}}}"
    found = re.findall(r"fixings of (\w+) at ([^;]*);", complaint(edit(TRADES, asian, job)))
    assert found == [(name, "2026-06-13, 2026-06-14") for name in ("ACME", "B")]


def test_a_fixing_that_cannot_matter_is_not_asked_for():
    events = "[{at: [-9D, -7D], do: unused += spot()}, {at: [-8D, -6D], do: used += spot()}, {at: [1], do: pay used}]"
    job = edit(TRADES, f"  - {{type: script, state: {{unused: 0, used: 0}}, events: {events}}}\n")
    assert "at 2026-06-07, 2026-06-09;" in complaint(job)


@pytest.mark.parametrize(
    ("old", "new", "meant"),
    [
        ("european", "forward", None),
        ("strike: 101", "strike: 101, desk: A", None),
        ("id: call", "id: call, underlying: SPX", None),
        ("vol:", "volatility:", "vol"),
        ("strike: 101", "stirke: 101", "strike"),
    ],
)
def test_only_a_close_word_is_suggested(old, new, meant):
    said = complaint(edit(old, new))
    assert re.findall(r"did you mean (\w+)|most like", said) == ([meant] if meant else [])
    assert meant or "choice" in said


CONTROLS = "\x00\x07\x1b\r\x7f\x85\x9b\u202e"


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_control_characters_are_escaped_everywhere(form):
    name = json.dumps(f"a{CONTROLS}b")
    job = edit("id: avg", f"id: {name}, {name}: 1", edit("ACME", name))
    job += f"greeks: delta\nscenarios: [{{name: {name}}}]\n"
    done = run("price", save(job, "\x1b[2J.yaml"), "--format", form, encoding=None)
    printed = (done.stdout + done.stderr).decode()
    assert done.returncode == 1 and set(printed).isdisjoint(CONTROLS)
    if form == "json":
        assert json.loads(done.stdout)["results"][2]["id"] == json.loads(name)


@pytest.mark.parametrize("flags", [["--\x1b[2J"], ["--output", "\x1b[2J/out"], ["--format", "\x1b[2J"]])
def test_so_are_those_of_the_command_line(flags):
    said = run("price", save(JOB), *flags).stderr
    assert r"\x1b[2J" in said and "\x1b" not in said
