"""Each form of the results of a job with netting sets."""

import csv
import io
import json

from harness import MARKET, TODAY, digest, edit, mpirun, needs_mpi, price, ranks, run, save

HEAD = f"""\
{TODAY}market:
{MARKET}simulation: {{paths: 3000, training_paths: 2048}}
exposure:
  times: {{every: 6M, end: 1Y}}
  quantiles: [95%, 97.5%]
  greeks: [vega]
  netting_sets:
    "=BANK": {{counterparty: {{hazard: 200bp, recovery: 40%}}}}
    "007": {{counterparty: {{hazard: 1%, recovery: 40%}}, collateral: {{threshold: 1, margin_period: 2W}}}}
"""
JOB = (
    HEAD
    + """\
instruments:
  - {id: call, type: european, option: call, strike: 101, expiry: 1Y, netting_set: "=BANK"}
  - {id: avg, type: asian, option: put, strike: 102, expiry: 1Y, fixings: {count: 4}, netting_set: "=BANK"}
  - {id: put, type: european, option: put, strike: 100, expiry: 1Y, netting_set: "007"}
  - {id: alone, type: european, option: put, strike: 90, expiry: 1Y}
"""
)


def lines(form, job=JOB, status=0):
    done = run("price", save(job), "--format", form)
    assert done.returncode == status, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


def test_every_form_has_the_same_figures():
    bank, _ = price(JOB)["netting_sets"]
    point = bank["profile"][1]
    assert [trade["id"] for trade in bank["trades"] if "fit" in trade] == ["avg"]

    line = lines("profiles")[1]
    assert (line["netting_set"], line["date"]) == ("'=BANK", "2027-06-15")
    assert [float(line[name]) for name in ("ee", "pfe[97.5%]")] == [point["ee"], point["pfe"][1]]

    long = {(own["figure"], own["input"]): own["value"] for own in lines("long") if own["id"] == "'=BANK"}
    wanted = {("cva", ""): bank["cva"], ("ee", "1"): point["ee"], ("cva_share", "avg"): bank["trades"][1]["cva"]}
    assert {key: float(long[key]) for key in wanted} == wanted

    table = run("price", save(JOB)).stdout
    assert "PFE 97.5%" in table and f"{bank['cva']:.4f}"[:5] in table and "regression, to" in table

    vega = price(JOB, "--units", "desk")["netting_sets"][0]["greeks"][0]
    assert (vega["unit"], vega["value"]) == ("per_point", 0.01 * bank["greeks"][0]["value"])


def test_a_failed_set_fails_the_command():
    job = edit("strike: 100", "strike: -100", JOB)
    assert [line["status"] for line in lines("profiles", job, status=1)] == ["ok", "ok", "error"]
    assert 'its trade "put" has failed' in run("price", save(job)).stdout


def test_a_book_in_csv_names_its_sets_in_a_column():
    save(
        "id,type,option,strike,expiry,fixings.count,Netting_Set\ncall,european,call,101,1Y,,=BANK\n"
        "avg,asian,put,102,1Y,4,=BANK\nput,european,put,100,1Y,,007\nalone,european,put,90,1Y,,\n",
        "book.csv",
    )
    assert digest(HEAD + "instruments: book.csv\n") == digest(JOB)


@needs_mpi
def test_ranks_give_the_same_digest():
    done = mpirun(*ranks(3, save(JOB), "--format", "json"))
    assert json.loads(done.stdout)["digest"] == digest(JOB)
