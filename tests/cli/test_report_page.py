"""What a browser draws from the page of --report. Any script error or request fails a test."""

import json
import re
from pathlib import Path

import pytest
from browser import Browser, find_browser
from harness import MARKET, TODAY, run, save

CONFIGS = Path(__file__).resolve().parents[2] / "configs"
CALL = {"type": "european", "option": "call", "strike": 100, "expiry": 1}
HOSTILE = "</script><img src=x onerror=\"document.title='hit'\"><!-- &amp; @data@ \u2028"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := find_browser()):
        pytest.skip("there is no chromium or google-chrome, other than a snap")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def show(browser, job, *flags, status=0, width=1280):
    """Returns the rows."""
    done = run("price", job, "--format", "json", "--report", "r.html", *flags)
    assert done.returncode == status, done.stderr
    browser.open("r.html", width)
    return json.loads(done.stdout)["results"]


def job_of(trades, **keys):
    lines = [f"{key}: {json.dumps(value)}\n" for key, value in {"simulation": {"paths": 2000}, **keys}.items()]
    listed = "".join(f"  - {json.dumps(trade)}\n" for trade in trades)
    return save(f"{TODAY}market:\n{MARKET}{''.join(lines)}instruments:\n{listed}")


def number(text):
    return float(text.replace(",", "").replace("−", "-").rstrip("*"))


def shows(text, value, error):
    return number(text) == pytest.approx(value, rel=1e-9, abs=error / 10)


def as_if_printing(browser):
    browser.run("dispatchEvent(new Event('beforeprint'))")


@pytest.mark.parametrize("name", sorted(file.stem for file in CONFIGS.glob("*.yaml")))
def test_every_example_has_its_prices_and_charts_and_fits_a_phone(browser, name):
    # The dual bound and the training take long whatever the paths.
    text = (CONFIGS / f"{name}.yaml").read_text()
    for folder in ("markets", "products"):
        text = text.replace(f"{folder}/", f"{CONFIGS}/{folder}/")
    job = save(text.replace("upper_bound: true", "training_paths: 4096"))
    rows = [row for row in show(browser, job, "--paths", 2048, width=375) if row["scenario"] == "base"]
    for row, cells in zip(rows, browser.cells("#results"), strict=True):
        assert cells[0] == row["id"] and shows(cells[4], row["price"], row["std_error"])
    browser.each(".trade", "e.open = true")
    browser.settle()
    assert browser.run("document.documentElement.scrollWidth") <= 375
    simulated = [row for row in rows if row["id"] not in ("cross-currency", "payer")]  # swaps
    for chart in (".convergence", ".payoff", ".discounts" if name in ("hull_white", "exposure") else ".paths"):
        ticks = browser.each(f"figure{chart}", "['.x-tick', '.y-tick'].map((kind) => e.querySelectorAll(kind).length)")
        assert len(ticks) == len(simulated) and min(map(min, ticks)) >= 2
    assert not re.search("NaN|undefined|null|Infinity", browser.run("document.querySelector('main').innerHTML"))


def test_paths_have_the_levels_and_dates_of_the_term_sheet(browser):
    (row,) = show(browser, CONFIGS / "autocallable.yaml", "--paths", 2048)
    assert sorted(browser.texts(".paths .level .label")) == ["autocall 1", "coupon 0.7", "knock-in 0.6", "put strike 1"]
    observed = browser.texts(".paths .dates:first-of-type title")
    assert observed == ["2026-06-15"] + [chance["date"] for chance in row["exercise"]]
    assert browser.texts(".paths .level.amber title")[0] == "2026-12-15: 1"  # the fourth observation
    assert len(browser.texts(".paths .path")) == 24
    chances = [text.rstrip("%").split(": ") for text in browser.texts(".exercise rect title")]
    assert [(date, float(share)) for date, share in chances] == [
        (chance["date"], pytest.approx(100 * chance["probability"], abs=0.051)) for chance in row["exercise"]
    ]

    # A level stands where the axis says.
    ticks = dict(browser.each(".paths .y-tick", "[Number(e.textContent), e.getAttribute('y') - 4]"))
    (barrier,) = browser.each(".paths .level.red line", "Number(e.getAttribute('y1'))")
    assert barrier == pytest.approx(ticks[1] + 0.8 * (ticks[0.5] - ticks[1]))


def test_convergence_is_drawn_to_the_rows_own_price_and_says_where_it_skips(browser):
    asian = {**CALL, "type": "asian", "fixings": {"count": 250}}
    rows = show(browser, job_of([asian] * 12), "--paths", 200_000)
    paths, price, error = re.split(r" paths: | ± ", browser.texts(".trade:first-child .convergence circle")[-1])
    assert number(paths) == 200_000
    assert shows(price, rows[0]["price"], rows[0]["std_error"]) and shows(error, *[rows[0]["std_error"]] * 2)
    assert "were not run again" in browser.texts(".convergence .note")[0]


def test_heat_maps_put_each_change_in_its_cell(browser):
    cube = {"rate": [0, 0.01], "vol": [-0.5, 0, 0.02], "spot": [-0.1, 0, 0.05, 0.1]}
    scenarios = [
        {"name": "cube", "grid": cube},
        {"name": "crash", "spot": {"ACME": -0.2}, "rate": -0.01},
        {"name": "line", "grid": {"spot": [-0.1, 0.1]}},
    ]
    rows = show(browser, job_of([CALL], scenarios=scenarios), status=1)[1:]
    crash = rows.pop(24)
    for row, text in zip(rows, browser.each(".heat td", "e.firstChild.textContent"), strict=True):
        assert text == "failed" if row["status"] == "error" else shows(text, row["change"], row["change_std_error"])
    assert browser.texts(".scenario-grid h4") == ["rate 0 bp", "rate +100 bp"]
    assert browser.texts(".heat th[scope]")[:7] == ["−10%", "0%", "+5%", "+10%", "−50 pt", "0 pt", "+2 pt"]
    ((name, moves, _, change, _),) = browser.cells(".scenario-list")
    assert (name, moves) == ("crash", "spot ACME −20%; rate −100 bp")
    assert shows(change, crash["change"], crash["change_std_error"])


def test_greeks_of_a_surface_are_a_grid_and_those_of_a_book_are_summed(browser):
    surface = {"expiries": ["6M", "1Y"], "strikes": [80, 100, 120], "vols": [[0.24, 0.2, 0.19]] * 2}
    market = {"rate": 0.03, "assets": {"A.B": {"spot": 100, "model": {"type": "local_vol", "surface": surface}}}}
    job = {"market": market, "greeks": ["delta", "inputs"], "instruments": [CALL, {**CALL, "quantity": 2}]}
    greeks = show(browser, save(json.dumps(job)), "--paths", 512)[0]["greeks"]
    quotes = [greek for greek in greeks if "vols[" in greek["input"]]
    assert [line[0] for line in browser.cells("#book .surface")] == ["6M", "1Y"]
    for quote, text in zip(quotes, browser.each("#book .surface td", "e.firstChild.textContent"), strict=True):
        assert shows(text, 3 * quote["value"], 3 * quote["std_error"])
    ((name, asset, value, error),) = browser.cells(".trade:first-child .greeks")
    assert (name, asset) == ("delta", "A.B") and shows(value, greeks[0]["value"], greeks[0]["std_error"])
    assert shows(error, *[greeks[0]["std_error"]] * 2)


def test_a_solved_note_shows_its_term_and_both_bounds(browser):
    note = {"type": "autocallable", "initial": 100, "notional": 100, "expiry": 1, "observations": {"count": 2}}
    note |= {"issuer_call": True, "coupon": 0.02, "coupon_level": 0.8, "solve": {"for": "coupon", "price": 99}}
    show(browser, job_of([note | {"simulation": {"upper_bound": True, "training_paths": 512}}]))
    as_if_printing(browser)
    assert all(title in browser.texts(".trade")[0] for title in ("Solved term", "Lower bound", "Upper bound"))


def test_a_foreign_trade_shows_its_local_value_and_the_book_its_currency(browser):
    rows = show(browser, CONFIGS / "currencies.yaml", "--paths", 2048)
    value, currency = browser.cells("#results")[0][6].split()
    assert currency == "EUR" and shows(value, rows[0]["local_price"], rows[0]["std_error"])
    assert browser.cells("#results")[1][6] == ""
    assert re.search(r"Total value\s*[\d.]+ USD", browser.texts("body")[0])


def test_odd_rows_say_what_they_are(browser):
    trades = {
        "huge": {"quantity": 1e250},
        "tiny": {"quantity": -1e-200},
        "never": {"strike": 1e6},
        "two": {"simulation": {"paths": 2}},
        "bound": {"type": "bermudan", "exercise": [1], "simulation": {"upper_bound": True, "training_paths": 512}},
        "gone": {"expiry": -1},
        "due": {"expiry": 0, "strike": 90},
        "now": {"type": "american", "option": "put", "strike": 300, "expiry": "2D"},
        "bad": {"strike": "x"},
    }
    rows = show(browser, job_of([{**CALL, "id": name, **keys} for name, keys in trades.items()]), status=1)
    as_if_printing(browser)
    for row, cells in zip(rows[:-1], browser.cells("#results"), strict=False):
        assert shows(cells[4], row["price"], row["std_error"])
    cards = dict(zip(trades, browser.texts(".trade"), strict=True))
    assert browser.each(".trade", "e.querySelectorAll('.convergence svg').length") == [1] * 5 + [0] * 4
    assert "All come to 0." in cards["never"] and "Off the chart: strike 1,000,000" in cards["never"]
    assert "0 of 2000 paths paid" in cards["never"] and "No shorter run" in cards["two"]
    assert "Upper bound" in cards["bound"] and "payment is past" in cards["gone"] and "exact" in cards["due"]
    assert "exercised today" in cards["now"] and rows[-1]["message"] in cards["bad"]
    assert "without 1 trade that failed" in browser.texts(".tiles")[0]


def test_users_text_stays_text(browser):
    market = {"rate": 0, "assets": {HOSTILE: {"spot": 100, "model": {"type": "black_scholes", "vol": 0.2}}}}
    job = {
        "market": market,
        "greeks": ["delta", "inputs"],
        "scenarios": [{"name": HOSTILE, "spot": {HOSTILE: 0.1}}, {"name": HOSTILE, "grid": {"spot": [0.1]}}],
        "instruments": [{**CALL, "id": HOSTILE}, {**CALL, "id": "__proto__", "strike": "<img src=x>"}],
    }
    name = save(f"# {HOSTILE}\n{json.dumps(job)}", "<img src=x>.yaml")
    show(browser, name, "--paths", 64, status=1)
    assert browser.run("[document.images.length, document.scripts.length]") == [0, 2]
    assert browser.run("document.title").startswith(name) and browser.texts("h1") == [name]
    assert [cells[0:3:2] for cells in browser.cells("#results")] == [[HOSTILE, HOSTILE], ["__proto__", ""]]
    assert browser.cells(".greeks")[0][1] == browser.cells(".scenario-list")[0][0] == HOSTILE
    assert "<img src=x>" in browser.texts("#notices .fault")[0]
    assert browser.texts("#run pre") == [Path(name).read_text()]


def test_large_book_is_bounded_and_can_be_searched(browser):
    trades = [{**CALL, "id": f"T{i}", "quantity": i - 20_000} for i in range(30_000)]
    rows = show(browser, job_of(trades), "--paths", 256)
    assert Path("r.html").stat().st_size < 8 << 20
    assert re.search(r"lists the 2\d,\d\d\d largest of 30,000 trades", browser.texts("#results .note")[0])
    assert shows(browser.texts("#results tfoot td")[4], sum(row["price"] for row in rows), 10)
    assert "the 12 largest" in browser.texts("#trades .note")[0]
    assert browser.texts(".trade summary b") == [f"T{i}" for i in range(12)]
    assert "no exact copy" in browser.texts(".file .note")[0]

    def listed():
        return [cells[0] for cells in browser.cells("#results")]

    browser.click("#results button", "Next")
    assert listed() == [f"T{i}" for i in range(25, 50)]
    browser.click("#results button", "Value")
    assert listed()[:2] == ["T29999", "T29998"]
    browser.each("#results input", "(e.value = 't2999 acme', e.dispatchEvent(new Event('input')))")
    assert listed() == [f"T2999{i}" for i in range(9, -1, -1)] + ["T2999"]
    browser.click("#results button", "T2999")
    assert "Only the 12 largest" in browser.texts(".trade")[-1]
    browser.each("#results input", "(e.value = '', e.dispatchEvent(new Event('input')))")
    as_if_printing(browser)
    assert len(listed()) == 250 and len(browser.texts(".convergence svg")) == 12


def test_a_calibration_draws_smiles_local_vol_and_leverage(browser):
    for name, charts in [("quotes", ["local-vol"]), ("slv", ["local-vol", "leverage"]), ("fit", [])]:
        done = run("calibrate", CONFIGS / f"{name}.yaml", "--format", "json", "--report", "r.html")
        (fit,) = json.loads(done.stdout)["assets"].values()
        browser.open("r.html", 375)
        first = [
            quote
            for quote in fit["quotes"]
            if "dropped" not in quote and quote["expiry"] == fit["forwards"][0]["expiry"]
        ]
        assert browser.each("figure.smile", "e.querySelectorAll('.quote').length")[0] == len(first)
        assert [kind for kind in ("local-vol", "leverage") if browser.texts(f"figure.{kind} .curve")] == charts
        assert browser.run("document.documentElement.scrollWidth") <= 375
        assert not re.search("NaN|undefined|null|Infinity", browser.run("document.querySelector('main').innerHTML"))


def test_a_morning_run_opens_with_its_totals_and_may_hide_its_files(browser):
    flags = "--paths", 256, "--title", HOSTILE, "--no-job-text", "--format", "json", "--report", "r.html"
    whole = json.loads(run("price", CONFIGS / "morning/job.yaml", *flags).stdout)
    assert "autocall_level" not in Path("r.html").read_text()
    browser.open("r.html", 375)
    assert browser.texts("h1") == [HOSTILE] and browser.run("document.documentElement.scrollWidth") <= 375
    assert browser.each("section", "e.id")[:5] == ["pnl", "risk", "var", "tags", "results"]
    totals = whole["totals"]
    steps = [number(text) for text in browser.texts("#pnl figure:first-child .label")]
    expected = [totals["pnl"]["steps"][name] for name in ("time", "spot", "fx", "vol", "rate", "other")]
    assert steps == pytest.approx([*expected, totals["pnl"]["change"]], abs=0.5)

    greeks = {(greek["name"], greek["input"]): greek["value"] for greek in totals["greeks"]}
    lines = {name: cells for name, *cells in browser.cells(".by-asset")}
    assert number(lines["ACME"][0]) == pytest.approx(102.4 * greeks["delta", "ACME"], abs=0.5)
    buckets = next(cells for name, *cells in browser.cells(".by-expiry") if name == "BOLT")
    assert sum(map(number, filter(None, buckets))) == pytest.approx(greeks["vega", "BOLT"] / 100, abs=2)
    assert sum(int(text.split()[-2]) for text in browser.texts(".changes rect title")) == 250
    flow = next(line for line in browser.cells("#tags") if line[1] == "flow")
    assert number(flow[-1]) == pytest.approx(totals["tags"]["desk"]["flow"]["var"][1]["var"], abs=0.5)


def test_profiles_are_drawn_where_the_axis_says(browser):
    credit = {"counterparty": {"hazard": 0.02, "recovery": 0.4}}
    trades = [{**CALL, "netting_set": HOSTILE[:60]}, {**CALL, "strike": -1, "netting_set": "FAILS"}]
    exposure = {"times": [0.25, 0.5, 1], "netting_sets": {HOSTILE[:60]: credit, "FAILS": credit}}
    done = run("price", job_of(trades, exposure=exposure), "--format", "json", "--report", "r.html")
    sound, _ = json.loads(done.stdout)["netting_sets"]
    browser.open("r.html", 1280)
    assert browser.texts(".profile h3") == [f"Exposure to {HOSTILE[:60]}"]
    assert browser.cells("#exposure")[1][:2] == ["FAILS", "failed"]
    ticks = dict(browser.each(".profile .y-tick", "[Number(e.textContent), e.getAttribute('y') - 4]"))
    heights = browser.each(".profile circle.amber", "Number(e.getAttribute('cy'))")
    wanted = [ticks[0] + point["pfe"][0] / 10 * (ticks[10] - ticks[0]) for point in sound["profile"]]
    assert heights == pytest.approx(wanted)
