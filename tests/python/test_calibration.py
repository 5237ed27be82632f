"""Fits to quotes, from files and from dicts."""

import json
import pickle

import pandas as pd
import pytest

import lockstep


def test_it_gives_what_the_command_does(root, command):
    file = root / "configs" / "quotes.yaml"
    fits = lockstep.calibrate(file)
    expected = json.loads(command("calibrate", file, "--format", "json"))
    assert fits.digest == expected["digest"] == pickle.loads(pickle.dumps(fits)).digest
    assert fits["INDEX"].inside_spread == expected["assets"]["INDEX"]["inside_spread"]
    assert len(pd.DataFrame(fits["INDEX"].quotes)) == len(expected["assets"]["INDEX"]["quotes"])
    assert str(fits).splitlines()[:-1] == command("calibrate", file).splitlines()[:-1]


def test_fitted_parameters_go_back_into_a_job(job, tmp_path):
    frame = pd.DataFrame({"expiry": 1.0, "strike": [90, 110], "vol": [0.3, 0.2]})
    frame.to_csv("vols.csv")
    asset = job["market"]["assets"]["ACME"]
    prices = set()
    for quotes in (frame.to_dict("records"), tmp_path / "vols.csv"):
        asset.update(quotes=quotes, model={"type": "black_scholes", "fit": "all"})
        fit = lockstep.Engine(device="cpu").calibrate(job)["ACME"]
        assert fit.parameters["vol"] == pytest.approx(0.25) and fit.fitted == ["vol"]
        prices.add(lockstep.price(job)["call"].price)
    del asset["quotes"]
    asset["model"] = fit.parameters
    assert prices == {lockstep.price(job)["call"].price}


def test_a_rate_has_a_vol_for_each_swaption(root, command):
    file = root / "configs" / "hull_white.yaml"
    vols = lockstep.calibrate(file).rate_vols["USD"]
    assert list(vols) == ["1Y", "3Y", "5Y", "9Y"]
    assert f"{1e4 * vols['9Y']:.2f}" in command("calibrate", file)


def test_a_job_with_nothing_to_fit_is_refused(job):
    with pytest.raises(lockstep.JobError, match="quotes"):
        lockstep.calibrate(job)


def test_step_bias_is_a_field_and_a_column(root):
    results = lockstep.price(root / "configs" / "fit.yaml", paths=4096)
    assert results[0].step_bias == results.to_pandas()["step_bias"][0] != 0
    assert results[0].step_bias_std_error > 0
