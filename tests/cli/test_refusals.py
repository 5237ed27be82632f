"""A fault is reported with its location, place and cause, and stops no more than it must."""

import json

import pytest
from harness import JOB, MARKET, TODAY, TRADES, edit, price, run, save

# Each row replaces text in the clean job; ^ marks where the message must point.
JOB_FAULTS = [
    ("simulation", "^simulaton", "simulaton", "did you mean simulation?"),
    ("rate: 0.03", "rate: 0.03\n  ^Rate: 0.04", "market.rate", "repeated"),
    ("rate: 0.03", "^rate:", "market.rate", "empty"),
    *[("0.03", f"^{x}", "market.rate", "finite") for x in [".nan", "NaN", ".inf", "-inf", "1e999", "low"]],
    *[("0.03", f"^{x}", "market.rate", "20% or 0.2") for x in ["3", "-1.01"]],
    ("0.03", "^0,03", "market.rate", "comma"),
    ("0.07", "^5.01", "market.assets.ACME.model.vol", "20% or 0.2"),
    ("0.07", "^-0.07", "market.assets.ACME.model.vol", "negative"),
    ("black_scholes", "^black_sholes", "market.assets.ACME.model.type", "did you mean black_scholes?"),
    ("spot: 100", "spot: ^0", "market.assets.ACME.spot", "above 0"),
    ("spot: 100", "spot: 100\n      dividend_yield: ^2", "market.assets.ACME.dividend_yield", "20% or 0.2"),
    ("2026-06-15", "^06/07/2026", "valuation_date", "ambiguous"),
    *[("1000", f"^{x}", "simulation.paths", "2 to 2^40") for x in [1, 2**40 + 1]],
    ("1000", "^2.5", "simulation.paths", "whole"),
    ("seed: 10", f"seed: ^{2**64}", "simulation.seed", "too large"),
    ("seed: 10", "generator: ^mt1993", "simulation.generator", "did you mean mt19937?"),
    ("id: avg", "id: ^call", "instruments[1].id", "repeated"),
    (TODAY, "version: ^2\n", "version", "version 1"),
    (TODAY, "greeks: [delta, ^gama]\n", "greeks[1]", "did you mean gamma"),
    (TODAY, "scenarios: [{name: crash, spot: ^-20}]\n", "scenarios[0].spot", "written -20%"),
    (MARKET, "  ^absent.yaml\n", "market", "absent.yaml"),
    (TRADES, TRADES + "---\n^a: 1\n", "", "one YAML document"),
    ("  - {id: avg", "\t^- {id: avg", "", "tabs"),
    ("0.03", "^!env RATE", "", 'the tag "!env"'),
    ("{paths", "^!include {paths", "", 'the tag "!include"'),
    ("[0.25", "^!!set [0.25", "", "the tag"),
    ("spot: 100", "spot: 100\n      dividends: {1: ^50bp}", "market.assets.ACME.dividends.1", "amount of cash"),
    (JOB, "^", "", "empty"),
]
TRADE_FAULTS = [
    ("strike: 101", "strike: 101, ^quantiy: 2", "[0].quantiy", "did you mean quantity?"),
    ("strike: 101", "strike: 101, ^strike: 101", "[0].strike", "repeated"),
    ("strike: 101", "<<: {strike: 101, ^strike: 90}", "[0].strike", "repeated"),
    ("strike: 101", "strike: ^1,010", "[0].strike", "comma"),
    ("strike: 101", "strike: ^[101]", "[0].strike", "expected a number"),
    ("{id: call, type: european, option: call,", "^{id: call, type: european,", "[0].option", "required"),
    ("european", "^europian", "[0].type", "did you mean european?"),
    ("id: call", "id: call, underlying: ^acme", "[0].underlying", "did you mean ACME?"),
    ("expiry: 1", "expiry: ^06/07/2027", "[0].expiry", "ambiguous"),
    ("expiry: 1", "expiry: ^2027-02-29", "[0].expiry", "calendar"),
    ("expiry: 1", "expiry: ^1M15D", "[0].expiry", "years with months"),
    ("expiry: 1", "expiry: ^2027", "[0].expiry", "200 years"),
    ("expiry: 1", "expiry: 1, payment: ^0.9", "[0].payment", "before the expiry"),
    ("fixings: [0.25", "^fixings: [0.75", "[1].fixings", "after the expiry"),
    ("fixings: [0.25", "^fixings: [0.5000000001", "[1].fixings", "twice"),
    ("[0.25, 0.5]", "{count: ^0}", "[1].fixings.count", "at least 1"),
    ("lower: 90", "lower: 90, upper: ^80", "[2].upper", "above lower"),
    ("{id: out", "^{id: out, rebate: 1", "[2].rebate_paid", "at_hit or at_expiry"),
]


def refusal(old, new, place, cause):
    before, _, after = edit(old, new).partition("^")
    done = run("price", save(before + after), "--format", "json")
    lines = before.split("\n")
    start = f"job.yaml:{len(lines)}:{len(lines[-1]) + 1}: " + (place and f"{place}: ")
    assert done.stderr.startswith(start) and cause in done.stderr.splitlines()[0]
    return done


@pytest.mark.parametrize(("old", "new", "place", "cause"), JOB_FAULTS, ids=lambda text: text[:20])
def test_fault_in_the_job_prices_nothing(old, new, place, cause):
    done = refusal(old, new, place, cause)
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr.splitlines()) == 1, "one fault is one message"


@pytest.mark.parametrize(("old", "new", "place", "cause"), TRADE_FAULTS, ids=lambda text: text[:20])
def test_fault_in_a_trade_spares_the_others(old, new, place, cause):
    done = refusal(old, new, "instruments" + place, cause)
    rows, clean = json.loads(done.stdout)["results"], price()["results"]
    faulty = rows.pop(int(place[1]))
    del clean[int(place[1])]
    assert (done.returncode, faulty["status"], rows) == (1, "error", clean)
    assert cause in faulty["message"] and "price" not in faulty


@pytest.mark.parametrize("command", ["price", "check", "compare"])
def test_all_faults_come_in_one_run(command):
    job = edit("0.03", "3", edit("0.07", "20", edit("101", "x", edit("knock: out", "knock: up"))))
    done = run(command, save(job))
    places = [line.split(": ")[1] for line in done.stderr.splitlines()]
    assert places == ["market.rate", "market.assets.ACME.model.vol", "instruments[0].strike", "instruments[2].knock"]
    assert done.returncode == 2


@pytest.mark.parametrize(
    ("job", "status", "message"),
    [
        (edit("expiry: 1", "expiry: 2027-06-15", edit(TODAY, "")), 1, "valuation_date"),
        (edit("[0.25", "[2026-06-12"), 1, "ACME at 2026-06-12"),
        (edit("id: call", "id: Nestlé").encode("latin-1"), 2, "UTF-8"),
        (edit("id: call", "id: \xf4\x90\x80\x80").encode("latin-1"), 2, "UTF-8"),
        (edit("id: call", "id: \xf8\x88\x80\x80\x80").encode("latin-1"), 2, "UTF-8"),
        (edit("{id: call", '{id: "call'), 2, "not valid YAML"),
        (JOB + '  - id: "open\n' + TRADES, 2, "not valid YAML"),
        (edit(TRADES, "  []\n"), 2, "at least one instrument"),
    ],
    ids=[
        "no today",
        "no fixing",
        "latin-1",
        "past U+10FFFF",
        "five bytes",
        "open quote",
        "open quote in a block",
        "no trades",
    ],
)
def test_other_faults(job, status, message):
    done = run("price", save(job))
    assert done.returncode == status and done.stderr.startswith("job.yaml:") and message in done.stderr


def test_fault_in_a_separate_file_names_that_file():
    save(edit("101", "-1", TRADES), "trades.yaml")
    done = run("price", save(edit(TRADES, "  trades.yaml\n")))
    assert done.returncode == 1 and done.stderr.startswith("trades.yaml:1:54: instruments[0].strike: ")


@pytest.mark.parametrize(
    "call",
    ["", "prise", "price", "price absent.yaml", "price .", "draw --count -1", "draw --as dice", "draw --generator x"]
    + [
        f"price job.yaml --{flag}" for flag in ["paths 1", "seed -1", "format xml", "threads 0", "device tpu", "pths 9"]
    ],
)
def test_fault_in_the_call(call):
    save(JOB)
    done = run(*call.split())
    assert (done.returncode, done.stdout) == (2, "") and done.stderr


def test_absent_device_is_a_failure():
    done = run("price", save(JOB), "--device", "cuda:999")
    assert (done.returncode, done.stdout) == (3, "") and done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_unclosed_quote_swallows_nothing(encoding):
    trade = '  - type: european\n    option: call\n    strike: 90\n    expiry: 1\n    id: "open\n'
    done = run("price", save(edit(TRADES, trade + TRADES).encode(encoding)))
    assert (done.returncode, done.stdout) == (2, "") and "never closed" in done.stderr


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-32"])
def test_text_in_another_encoding(encoding):
    done = run("price", save(edit("id: call", "id: Nestlé").encode(encoding)))
    assert done.returncode == 2 and "UTF-8" in done.stderr
