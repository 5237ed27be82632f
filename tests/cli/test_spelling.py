"""Every way to spell a job gives the digest of the clean one."""

import json

import pytest
from harness import JOB, MARKET, TODAY, TRADES, digest, edit, price, save

SPELLINGS = {
    "strike: 101": ["STRIKE: 101", '" Strike ": 101', "strike: '101'", "strike: +1.01E2", "strike: 0101"],
    "option: call": ["option: CALL", "option: ' Call '", "option: C", "option: !!str call"],
    "option: put": ["option: P", "option: p"],
    "0.03": ["300bp", "300 bps", "3e2BP", "!!float 0.03"],
    "black_scholes": ["Black-Scholes"],
    "valuation_date": ["Valuation-Date", "version: 1\nvaluation_date", "x-notes: [any, {thing: }]\nvaluation_date"],
    "continuous": ["Continuous"],
    "0.07": ["7%", "'7 %'", ".07", "7e-2"],
    "paths: 1000": ["paths: 1e3", "paths: 1_000", 'paths: "1000"', "paths: 1000, generator: MRG32k3a"],
    "seed: 10": ["seed: 010"],
    "spot: 100": ["spot: 100 # close", "spot: 100\n      dividend_yield: 0"],
    "id: call": ["id: call, underlying: ACME, quantity: 1, payment: 1"],
    "2026-06-15": ["2026/6/15", "20260615", "15 June 2026", "June 15, 2026"],
    "expiry: 1": [f"expiry: {t}" for t in ["2027-06-15", "2027/6/15", "20270615", "15-Jun-2027", "1Y", "12m", "365D"]],
    "[0.25, 0.5]": ["[0.5, 0.25]", "{count: 2}", "{count: 2, start: 0, end: 0.5}"],
}


@pytest.mark.parametrize(("old", "new"), [(old, new) for old, news in SPELLINGS.items() for new in news])
def test_spelling(old, new):
    assert digest(edit(old, new)) == digest()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("job", [JOB, JOB.replace("\n", "\r\n"), JOB.rstrip(), f"---\n{JOB}...\n"], ids=range(4))
def test_file_as_editors_save_it(job, encoding):
    assert digest(("\ufeff" * encoding.startswith("utf-16") + job).encode(encoding)) == digest()


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}], ids=str)
@pytest.mark.parametrize("name", ["Nestlé", "𠮷野家"])
def test_json(layout, name):
    market = {"rate": 0.03, "assets": {"ACME": {"spot": 100, "model": {"type": "black_scholes", "vol": 0.07}}}}
    trade = {"id": name, "type": "european", "option": "call", "strike": 101, "expiry": 1}
    job = {"market": market, "simulation": {"paths": 1000, "seed": 10}, "instruments": [trade]}
    assert digest(json.dumps(job, **layout)) == digest(edit("id: call", f"id: {name}").split("  - {id: avg")[0])


@pytest.mark.parametrize("terms", ["strike: *k", "<<: *a", "<<: [*a, *b]", "<<: *b, strike: 101", "<<: *c"])
def test_anchors_and_merges(terms):
    anchors = "x-a: &a {strike: &k 101}\nx-b: &b {strike: 7}\nx-c: &c {<<: *a}\n"
    assert digest(anchors + edit("strike: 101", terms)) == digest()


@pytest.mark.parametrize("name", ["ON", "no", "007", "7203", "1e3", "1.10", "Nestlé", "BRK.B", "a-B", "2027-06-15"])
def test_names_are_kept_as_typed(name):
    job = edit("id: call", f"id: {name}, underlying: {name}", edit("ACME", name))
    assert price(job)["results"][0] == {**price()["results"][0], "id": name}


def test_default_id_is_the_position():
    assert [row["id"] for row in price(edit("id: avg, ", ""))["results"]] == ["call", "2", "out"]


@pytest.mark.parametrize(
    ("today", "tenor", "time"),
    [
        (TODAY, "6M", 183 / 365),
        (TODAY, "2W", "2026-06-29"),
        (TODAY, "5D", "2026-06-20"),  # a Saturday
        ("valuation_date: 2027-08-31\n", "6M", "2028-02-29"),
        (TODAY, "1Y6M", "2027-12-15"),
        (TODAY, "1 year 6 months", "18M"),
        (TODAY, "2w3d", "17D"),
        ("", "0Y6M", 0.5),
        ("", "6M", 0.5),
        ("", "10D", 10 / 365),
    ],
)
def test_tenor(today, tenor, time):
    first, second = (edit("expiry: 1", f"expiry: {t}", edit(TODAY, today)) for t in (tenor, time))
    assert digest(first) == digest(second)


def test_negative_tenor_reads_a_fixing():
    job = edit("spot: 100", "spot: 100\n      fixings: {2026-05-15: 90}")
    assert digest(edit("[0.25", "[-1M", job)) == digest(edit("[0.25", "[2026-05-15", job))


def test_a_sign_is_for_both_parts_of_a_tenor():
    job = edit("spot: 100", "spot: 100\n      fixings: {2025-04-15: 90}")
    assert digest(edit("[0.25", "[-1Y2M", job)) == digest(edit("[0.25", "[2025-04-15", job))


def test_escapes_that_pyyaml_writes():
    assert price(edit("id: call", r'id: "é\_a\Nb\xe9\\_"'))["results"][0]["id"] == "é\xa0a\x85bé\\_"


def test_a_comment_in_another_encoding_does_no_harm():
    assert digest(edit("  rate", "  # Nestlé\n  rate").encode("cp1252")) == digest()


def test_separate_files_are_relative_to_the_job():
    save(MARKET, "desk/market.yaml")
    save(TRADES, "desk/trades.yaml")
    assert digest(edit(TRADES, "  trades.yaml", edit(MARKET, "  market.yaml\n")), name="desk/job.yaml") == digest()


def test_lines_may_end_in_a_bare_carriage_return():
    assert digest(f"# a comment\n{JOB}".replace("\n", "\r")) == digest()
