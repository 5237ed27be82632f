"""Quotes as spreadsheets save them, `lockstep calibrate`, and fitted jobs with checkpoints and ranks."""

import csv
import json
from pathlib import Path

import pytest
from harness import digest, edit, mpirun, needs_mpi, price, ranks, run, save

JOB = """\
valuation_date: 2026-06-15
market:
  rate: 3%
  assets:
    ACME: {spot: 100, quotes: q.csv, model: {type: local_vol}}
simulation: {paths: 1024, steps_per_year: 16}
instruments: [{type: european, option: put, strike: 95, expiry: 0.4}]
"""
QUOTES = """\
expiry,strike,vol
2026-12-15,90,0.25
2026-12-15,100,0.225
2027-06-15,102.5,0.22
"""
ALL_FITS = Path(__file__).resolve().parents[1] / "jobs" / "quotes.yaml"


def calibrate(quotes=QUOTES, *flags, job=JOB):
    save(quotes, "q.csv")
    return run("calibrate", save(job), *flags)


def fits(*arguments, **options):
    done = calibrate(*arguments, "--format", "json", **options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "quotes",
    [
        edit("expiry,strike,vol", " Expiry , STRIKE,Vol ", QUOTES).replace("\n", "\r\n"),
        "Closing vols, ACME\nExpiry,any\n\n" + QUOTES.replace("\n", "\n,,\n\n"),
        QUOTES.replace(",", ";").replace(".", ","),
        QUOTES.replace(",", "\t").encode("utf-16"),
        QUOTES.rstrip().encode("utf-8-sig"),
        edit("0.225", "22.5%", edit("2027-06-15", '"15 Jun 2027"', QUOTES)),
        edit("vol,", "vol,note", QUOTES.replace("\n", ",\n")).replace("0.25,", '0.25,"two, and\nlines"'),
    ],
)
def test_a_file_as_it_is_saved_gives_the_same_fit(quotes):
    assert fits(quotes)["digest"] == fits(QUOTES)["digest"]


def test_a_file_gives_the_price_of_the_same_rows_inline():
    save(QUOTES, "q.csv")
    inline = json.dumps(list(csv.DictReader(QUOTES.splitlines())))
    assert digest(JOB) == digest(edit("q.csv", inline, JOB))


@pytest.mark.parametrize(
    ("quotes", "message"),
    [
        (edit("0.225", "22.5", QUOTES), "q.csv:3:3: market.assets.ACME.quotes[1].vol"),
        (edit("0.225", "0,225", QUOTES), "comma in a number"),
        (edit("102.5", '"1,025"', QUOTES), "q.csv:4:2"),
        (edit("2027-06-15", "06/07/2027", QUOTES), "ambiguous"),
        (edit("expiry", "maturity", QUOTES), "a column named expiry"),
        (edit("vol", "iv", QUOTES), 'ignored: "iv"'),
        (edit("vol", "strike", QUOTES), "is repeated"),
        (edit("vol", "price", QUOTES), "option: is required with a price"),
        (edit("90", '"90', QUOTES), "never closed"),
        ('expiry,strike,vol,note\n1,90,0.2,5" a\n1,95,0.2,\n1,99,0.2,7" b\n', "q.csv:2:1: this row has a quote mark"),
        (edit(",90,", ",90%,", QUOTES), "goes in moneyness"),
        ("expiry,strike,vol\n" + "1,100,0.2\n" * 200_001, "at most 200000 rows"),
        ("expiry,strike,vol\n" + "".join(f"{day}D,100,0.2\n" for day in range(1, 502)), "at most 500 expiries"),
    ],
    ids=lambda text: text[:30],
)
def test_a_doubtful_file_is_refused_with_the_cause(quotes, message):
    done = calibrate(quotes)
    assert done.returncode == 2 and message in done.stderr, done.stderr


def test_each_format_lists_what_was_left_out():
    quotes = edit("vol", "vol,=Size", QUOTES) + "2027-06-15,120,#N/A\n"
    fit = fits(quotes)["assets"]["ACME"]
    assert fit["ignored_columns"] == ["=Size"]
    assert [quote.get("market_vol") for quote in fit["quotes"]] == [0.25, 0.225, 0.22, None]
    assert fit["max_error"] == max(abs(quote["model_vol"] - quote["market_vol"]) for quote in fit["quotes"][:3]) < 1e-4
    table = calibrate(quotes).stdout
    assert "1 dropped, since it has no vol and no price: row 3" in table and "ignored columns: =Size" in table
    lines = list(
        csv.DictReader(calibrate(quotes, "--format", "csv", job=edit("ACME", "=ACME", JOB)).stdout.splitlines())
    )
    assert (lines[0]["asset"], float(lines[0]["model_vol"])) == ("'=ACME", fit["quotes"][0]["model_vol"])
    assert lines[3]["dropped"] == fit["quotes"][3]["dropped"]


def test_the_quotes_are_not_overwritten():
    assert calibrate(QUOTES, "--output", "q.csv").returncode == 2
    assert Path("q.csv").read_text() == QUOTES


def test_only_calibrate_takes_a_job_without_instruments():
    job = JOB[: JOB.index("instruments")]
    assert fits(QUOTES, job=job)["digest"] == fits(QUOTES)["digest"]
    done = run("price", save(job))
    assert done.returncode == 2 and "instruments" in done.stderr


def test_a_checkpoint_is_of_its_quotes():
    save(QUOTES, "q.csv")
    assert digest(JOB, "--checkpoint", "saved") == digest(JOB, "--checkpoint", "saved") == digest(JOB)
    save(edit("0.225", "0.226", QUOTES), "q.csv")
    done = run("price", "job.yaml", "--checkpoint", "saved")
    assert done.returncode == 2 and "saved" in done.stderr


@needs_mpi
def test_ranks_give_the_same_bits():
    flags = ["--paths", 1024, "--threads", 1]
    done = mpirun(*ranks(2, ALL_FITS, "--format", "json", *flags))
    assert json.loads(done.stdout)["digest"] == price(ALL_FITS.read_text(), *flags)["digest"]
