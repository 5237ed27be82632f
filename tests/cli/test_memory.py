"""Memory follows the trades and the rows, and what does not fit fails alone."""

import json
import resource

import pytest
from harness import MPI_PROGRAM, mpirun, needs_mpi, price, ranks, run, save

MIB = 2**20
CALL = "{id: call, type: european, underlying: S0, option: call, strike: 100, expiry: 1}"
LADDER = "scenarios: [{name: g, grid: {vol: [1%, 2%, 3%, 4%, 5%, 6%, 7%, 8%]}}]"
# Its rule would take some 4 GiB to train.
HUNGRY = (
    "{id: hungry, type: bermudan, underlying: {best_of: [S0, S1]}, option: call, strike: 100, expiry: 1, "
    "exercise: {count: 20}, simulation: {training_paths: 5e6}}"
)


def job(stocks, trades, more=""):
    assets = ", ".join(f"S{i}: {{spot: 100, model: {{type: black_scholes, vol: 0.2}}}}" for i in range(stocks))
    market = f"market: {{rate: 0.03, correlation: 0.3, assets: {{{assets}}}}}"
    return f"{market}\nsimulation: {{paths: 256}}\ninstruments: [{', '.join(trades)}]\n{more}"


def within(mebibytes, text, *flags):
    limit = resource.RLIMIT_AS, mebibytes * MIB
    return run("price", save(text), "--device", "cpu", "--threads", 1, *flags, limit=limit)


def rows_within(mebibytes, text):
    done = within(mebibytes, text, "--format", "json")
    return done, json.loads(done.stdout)["results"]


def test_assets_that_no_trade_uses_cost_nothing_in_risk():
    calls = [CALL.replace("S0", f"S{i}").replace("id: call, ", "") for i in range(100)]
    risk = "greeks: all\nscenarios: [{name: up, spot: 5%}]"
    assert rows_within(256, job(20_000, calls, risk))[1] == price(job(100, calls, risk))["results"]


@pytest.mark.parametrize("form", ["json", "csv", "table"])
def test_output_is_never_held_whole(form):
    calls = [CALL.replace("id: call", f"id: {i}{'x' * 900}") for i in range(500)]
    grid = f"scenarios: [{{name: g, grid: {{spot: {[i / 1000 for i in range(199)]}}}}}]"
    done = within(288, job(1, calls, grid), "--format", form, "--output", "/dev/null")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_rule_that_runs_out_of_memory_fails_its_row_alone():
    done, (hungry, call) = rows_within(512, job(2, [HUNGRY, CALL], "greeks: delta"))
    assert done.returncode == 1 and 'give it fewer dates (id "hungry")' in done.stderr
    assert hungry["status"] == "error" and "out of memory" in hungry["message"]
    assert [call] == price(job(2, [CALL], "greeks: delta"))["results"]


def test_a_sweep_that_runs_out_of_memory_loses_only_inputs():
    asian = "{type: asian, option: call, strike: 100, expiry: 1, fixings: {count: 40000}}"
    _, [row] = rows_within(64, job(1, [asian], "greeks: [delta, inputs]"))
    assert row.pop("warnings") == ["inputs is left out, since it ran out of memory"]
    assert [row | {"warnings": []}] == price(job(1, [asian], "greeks: delta"))["results"]


@pytest.mark.parametrize("risk", ["greeks: [delta, vega, rho, theta]", LADDER])
def test_whichever_step_of_a_trade_runs_out_of_memory_the_rest_of_the_book_is_whole(risk):
    asian = "{id: big, type: asian, underlying: S1, option: call, strike: 100, expiry: 1, fixings: {count: 1e5}}"
    whole = price(job(2, [asian, CALL], risk), "--paths", 2)["results"]
    calls = [row for row in whole if row["id"] == "call"]
    least = next(
        limit for limit in range(16, 256, 2) if within(limit, job(2, [asian, CALL]), "--paths", 2).returncode == 0
    )
    for limit in range(least + 2, least + 14, 3):
        done = within(limit, job(2, [asian, CALL], risk), "--paths", 2, "--format", "json")
        rows = json.loads(done.stdout)["results"]
        assert [row for row in rows if row["id"] == "call"] == calls
        assert rows == whole or "ran out of memory" in done.stdout


@needs_mpi
def test_all_ranks_fail_the_row_that_one_has_no_memory_for():
    arguments = save(job(2, [HUNGRY.replace("5e6", "1e6"), CALL])), "--format", "json", "--device", "cpu"
    done = mpirun(
        *ranks(1, *arguments), ":", "-n", "1", "prlimit", f"--as={768 * MIB}", MPI_PROGRAM, "price", *arguments
    )
    assert [row["status"] for row in json.loads(done.stdout)["results"]] == ["error", "ok"]


def test_a_trade_too_large_for_some_greeks_keeps_the_others():
    basket = CALL.replace("S0", f"{{basket: {{{', '.join(f'S{i}: 0.016' for i in range(65))}}}}}")
    wide, narrow = price(job(65, [basket, CALL.replace("call,", "narrow,", 1)], "greeks: all"))["results"]
    assert {greek["name"] for greek in wide["greeks"]} == {"delta", "gamma", "vega", "rho", "theta"}
    assert [warning.split()[0] for warning in wide["warnings"]] == ["cross_gamma", "inputs"]
    assert "inputs" in {greek["name"] for greek in narrow["greeks"]}


def test_an_upper_bound_that_runs_out_of_memory_leaves_the_price():
    terms = "option: put, strike: 100, expiry: 1, exercise: {count: 10000}, simulation: {upper_bound: true}"
    put = f"{{type: bermudan, {terms}}}"
    _, [row] = rows_within(28, job(1, [put]))
    assert row["warnings"] == ["upper_bound is left out, since it ran out of memory"]
    assert row["price"] == price(job(1, [put.replace("true", "false")]))["results"][0]["price"]
