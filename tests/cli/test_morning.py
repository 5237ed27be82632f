"""Books, fixings and scenarios from CSV, and each form of the results of a morning run."""

import csv
import io
import json
import re
from pathlib import Path

import pytest
from harness import digest, edit, mpirun, needs_mpi, ranks, run, save

ROOT = Path(__file__).resolve().parents[2]
MORNING = ROOT / "configs/morning/job.yaml"
HEAD = """\
valuation_date: 2026-06-15
simulation: {paths: 500}
market:
  rate: {0.5: 3%, 2: 3.5%}
  correlation: 0.5
  assets:
    NA: {spot: 100, fixings: FIXINGS, model: {type: black_scholes, vol: {0.5: 25%, 2: 24%}}}
    SAP.DE: {spot: 50, model: {type: black_scholes, vol: 20%}}
"""
IN_YAML = (
    edit("FIXINGS", "{2026-04-15: 97.5, 2026-05-15: 103.25}", HEAD)
    + """\
instruments:
  - {id: "[old] 1,5", tags: {desk: "007", a.b: x}, type: asian, underlying: NA, option: put, strike: 100.5,
     start: 2026-03-15, expiry: 2026-09-15, fixings: {every: 1M}}
  - {id: two, type: european, underlying: {worst_of: [NA, SAP.DE]}, initial: {NA: 100, SAP.DE: 52.5}, option: call,
     strike: 0.9, expiry: 1Y}
scenarios:
  - {name: 2026-01-05, spot: {SAP.DE: -1.5%}, vol: {NA: {0.5: 1%}}}
  - {name: 2026-01-06, rate: {0.5: 5bp}, advance: 1D}
"""
)
IN_CSV = edit("FIXINGS", "closes.csv", HEAD) + "instruments: book.csv\nscenarios: moves.csv\n"
TABLES = {
    "closes.csv": "Date,Open,Price\n2026-04-15,1,97.5\n2026-05-01,1,#N/A\n2026-05-15,1,103.25\n",
    "book.csv": """\
id,tags.desk,tags.a.b,x-note,Type,underlying,underlying.worst_of,initial.NA,initial.SAP.DE,option,strike,start,expiry,fixings
"[old] 1,5",007,x,"{ anything",asian,NA,,,,put,100.5,2026-03-15,2026-09-15,{every: 1M}
two,,,,european,,"[NA, SAP.DE]",100,52.5,call,0.9,,1Y,
""",
    "moves.csv": "date,spot.SAP.DE,vol.NA.0.5,rate.0.5,advance\n2026-01-05,-1.5%,1%,,\n2026-01-06,,,5bp,1D\n",
}


def save_tables(change=lambda text: text):
    for name, text in TABLES.items():
        save(change(text), name)


def as_in_germany(text):
    rows = list(csv.reader(io.StringIO(text)))
    cells = [[re.sub(r"^(-?\d+)\.(\d+%?)$", r"\1,\2", cell) for cell in row] for row in rows[1:]]
    return "\ufeffExport\r\n" + "".join(";".join(row) + "\r\n" for row in [rows[0], *cells, [""] * 3])


def with_an_index(text):
    return "".join(f"{i or ''},{line}" for i, line in enumerate(text.splitlines(keepends=True)))


@pytest.mark.parametrize("change", [str, as_in_germany, with_an_index, lambda text: text.encode("utf-16")])
def test_tables_have_the_digest_of_the_same_keys_in_yaml(change):
    save_tables(change)
    assert digest(IN_CSV) == digest(IN_YAML)


def test_a_doubled_quote_mark_is_one():
    save_tables(lambda text: text.replace("two,", '"""two"" 12""",'))
    assert digest(IN_CSV) == digest(edit("id: two", """id: '"two" 12"'""", IN_YAML))
    assert json.loads(run("price", save(IN_CSV), "--format", "json").stdout)["results"][-1]["id"] == '"two" 12"'


def test_a_point_that_may_mark_thousands_is_refused():
    save_tables()
    save("type;underlying;strike;expiry;quantity\nforward;NA;100;1Y;51.000\n", "book.csv")
    assert "book.csv:2:5: the point in 51.000 may mark thousands" in run("check", save(IN_CSV)).stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "message"),
    [
        ("book.csv", "0.9", "#N/A", 1, "book.csv:3:11: instruments[1].strike"),
        ("book.csv", "call", "", 1, "book.csv:3:1: instruments[1].option: is required"),
        ("book.csv", "1M}", "0M}", 1, "book.csv:2:14: instruments[0].fixings.every"),
        ("book.csv", ",start,", ",strat,", 1, "book.csv:2:12: instruments[0].strat: unknown key; did you mean start"),
        ("book.csv", "1M}", "1M", 2, "book.csv:2:14: this cell starts like a list or a map"),
        ("book.csv", "european,,", "european,NA,", 2, 'book.csv:3:6: this row gives "underlying" both whole'),
        ("book.csv", '"[NA, SAP.DE]"', "[NA, SAP.DE],x", 2, "book.csv:3:15: this row has more cells"),
        ("book.csv", "Type", "kind", 2, "a column named type"),
        ("closes.csv", "97.5", "-1", 2, "closes.csv:2:3: market.assets.NA.fixings.2026-04-15: must be above 0"),
        ("closes.csv", "2026-04-15", "", 2, "has a price but no date"),
        ("moves.csv", "-1.5%", "-15", 2, "moves.csv:2:2: scenarios[0].spot.SAP.DE"),
    ],
)
def test_a_fault_names_its_row_and_column(file, old, new, status, message):
    save_tables()
    save(edit(old, new, TABLES[file]), file)
    done = run("check", save(IN_CSV))
    assert done.returncode == status and message in done.stderr


@pytest.mark.parametrize("row", ["Source: the exchange", "2026-01-07,,,,"])
def test_a_row_without_moves_cannot_enter_var(row):
    save_tables()
    save(TABLES["moves.csv"] + row, "moves.csv")
    assert run("check", save(IN_CSV)).returncode == 0
    done = run("check", save(IN_CSV + "var: {confidence: 50%}"))
    assert done.returncode == 2 and "moves.csv:4:1: scenarios[2]: this row has no moves" in done.stderr


def test_a_long_table_reads_its_lists_as_a_short_one_does():
    def with_lists(last):
        cells = [f'"[0.25, {0.5 + i % 5000 / 1e4}]"' for i in range(17_000)]
        save("type,underlying,option,strike,expiry,fixings\n" + "".join(map(row.format, [*cells, last])), "book.csv")
        return save(edit("fixings: FIXINGS, ", "", HEAD) + "instruments: book.csv")

    row = "asian,NA,put,100,1,{}\n"
    rows = lines_of(with_lists('"[&a 0.25, 0.5]"'), "--paths", "32", "--format", "csv")
    prices = [line["price"] for line in rows]
    assert prices[:2000] == prices[15_000:17_000] and prices[-1] == prices[0] != prices[4000]
    assert "book.csv:17002:6: this cell has more text" in run("check", with_lists("[1] [2]")).stderr
    assert "a number with a comma" in run("check", with_lists('"[0,5, 1]"')).stderr
    assert "book.csv:17002:6: instruments[17000].fixings[1]" in run("check", with_lists('"[0.5, x]"')).stderr


def lines_of(*arguments):
    return list(csv.DictReader(io.StringIO(run("price", *arguments).stdout)))


def test_every_form_has_the_same_figures():
    flags = MORNING, "--paths", 256, "--units", "desk", "--format"
    whole = json.loads(run("price", *flags, "json").stdout)
    flow, first = whole["totals"]["tags"]["desk"]["flow"], whole["results"][0]
    assert flow["value"] == pytest.approx(
        sum(row["price"] for row in whole["results"] if row["tags"]["desk"] == "flow")
    )
    assert whole["var"]["changes"] == [total["change"] for total in whole["totals"]["changes"]]
    delta = first["greeks"][0]
    assert (delta["unit"], whole["units"]) == ("cash", "desk")

    wide = lines_of(*flags, "csv")[0]
    assert (float(wide["delta_cash[ACME]"]), wide["tags.desk"]) == (delta["value"], "flow")
    assert float(wide["pnl.steps.vol_std_error"]) == first["pnl"]["steps"]["vol_std_error"]
    total = next(line for line in lines_of(*flags, "totals") if line["tag_value"] == "flow")
    assert float(total["es[99%]"]) == flow["var"][1]["es"]
    keys = "level", "id", "tags.desk", "scenario", "figure", "input"
    long = {tuple(map(line.get, keys)): line["value"] for line in lines_of(*flags, "long")}
    assert float(long["trade", first["id"], "flow", "base", "delta", "ACME"]) == delta["value"]
    assert float(long["tag", "", "flow", "base", "var", "99%"]) == flow["var"][1]["var"]


def test_a_large_books_table_leads_with_totals_and_is_short():
    save(
        "type,option,strike,expiry,underlying,tags.n\n" + "".join(f"european,call,{i},1,NA,{i}\n" for i in range(300)),
        "book.csv",
    )
    job = save(edit("fixings: FIXINGS, ", "", HEAD) + "instruments: book.csv\ngreeks: [delta, vega]\n")
    brief, full = (run("price", job, *flags).stdout.splitlines() for flags in ([], ["--all"]))
    assert brief[0].startswith("total") and brief[1].split()[:2] == ["book", "300"]
    assert len(brief) < 60 and len(full) > 1200


def test_a_tag_stays_text_in_every_csv():
    job = save(edit('desk: "007"', '"=a": "=1+1"', IN_YAML))
    for form in ("csv", "long", "totals"):
        cells = {cell for line in lines_of(job, "--format", form) for cell in line.values()}
        assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)


def test_a_row_that_fails_var_sets_the_status_though_it_is_left_out():
    done = run("price", save(IN_YAML + "  - {name: bad, vol: -90%}\nvar: {rows: false}\n"))
    assert done.returncode == 1 and 'in scenario "bad"' in done.stderr and "there is no VaR" in done.stdout


@needs_mpi
def test_ranks_and_checkpoints_give_the_same_totals():
    job = ROOT / "tests/jobs/morning.yaml"
    flags = "--paths", 3000, "--format", "json"
    expected = json.loads(run("price", job, *flags).stdout)["digest"]
    assert run("price", job, "--paths", 1000, "--checkpoint", "saved").returncode == 0
    assert json.loads(mpirun(*ranks(2, job, *flags, "--checkpoint", "saved")).stdout)["digest"] == expected


def test_the_manual_shows_what_the_example_prints():
    printed = {tuple(line.split()) for line in run("price", MORNING, "--units", "desk").stdout.splitlines()}
    blocks = re.findall(r"(?ms)^```\n((?:total|P&L|confidence).*?)^```", (ROOT / "docs/morning.md").read_text())
    assert len(blocks) == 3 and {tuple(line.split()) for block in blocks for line in block.splitlines()} <= printed
