"""Paths and draws are the ones behind the prices, and arrive as NumPy arrays."""

import gc
import json
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lockstep


def test_paths_average_to_the_price(job):
    paths = lockstep.paths(job, "avg", count=1000)
    assert (paths.assets, paths.draws.shape, paths.prices.shape) == (("ACME",), (1000, 12, 1), (1000, 12, 1))
    assert paths.values.mean() == pytest.approx(lockstep.price(job)["avg"].price, rel=1e-13)
    payoffs = np.maximum(100 - paths.levels.mean(axis=1), 0)
    np.testing.assert_allclose(paths.values, np.exp(-0.03) * payoffs, atol=1e-11)


def test_paths_agree_with_an_explanation_on_several_assets(root):
    job = lockstep.Job(root / "configs/autocallable.yaml")
    paths, explained = lockstep.paths(job, first=5, count=4), lockstep.explain(job, path=7)
    steps = len(explained.steps)
    assert paths.times[:steps].tolist() == [step.time for step in explained.steps]
    assert paths.draws[2, :steps].tolist() == [step.draws for step in explained.steps]
    assert paths.prices[2, :steps].tolist() == [step.prices for step in explained.steps]
    assert paths.values[2] == explained.value


def test_paths_discount_at_their_own_rates(root):
    job = lockstep.Job(root / "configs/hull_white.yaml")
    paths, explained = lockstep.paths(job, "call", count=50), lockstep.explain(job, "call", path=7)
    assert paths.random_rates == tuple(explained.random_rates) == ("USD",)
    assert paths.discounts[7].tolist() == [step.discounts for step in explained.steps]
    payoffs = np.maximum(paths.levels[:, -1] - 130, 0)
    np.testing.assert_allclose(paths.values, paths.discounts[:, -1, 0] * payoffs, rtol=1e-12, atol=1e-12)


def test_an_array_holds_the_engines_memory_after_the_rest_is_gone(job):
    values = lockstep.paths(job, "avg", count=1000).values
    gc.collect()
    assert not values.flags.owndata and values.flags.writeable
    assert values.tolist() == lockstep.paths(job, "avg", count=1000).values.tolist()


def test_paths_without_steps_or_without_paths(job):
    assert lockstep.paths(job, "avg", count=0).prices.shape == (0, 12, 1)
    job["instruments"][0] |= {"expiry": 0, "strike": 90}
    paths = lockstep.paths(job, "call", count=3)
    assert (paths.prices.shape[:2], paths.values.tolist()) == ((3, 0), [10, 10, 10])
    with pytest.raises(lockstep.JobError, match="^count: "):
        lockstep.paths(job, "avg", count=-1)


def test_an_explanation_is_the_commands(job, command):
    Path("job.json").write_text(json.dumps(job))
    explained = lockstep.explain(job, "call", path=3)
    assert explained.to_json() == command("explain", "job.json", "--id", "call", "--path", 3, "--format", "json")
    assert f"{explained}\n" == command("explain", "job.json", "--id", "call", "--path", 3)
    assert explained.steps[-1].date == date(2027, 6, 15)
    assert pd.DataFrame(explained.steps).level[0] == explained.steps[0].prices[0]


@pytest.mark.parametrize("generator", ["mrg32k3a", "philox", "mt19937", "mt2203", "sobol"])
@pytest.mark.parametrize("kind", ["integer", "uniform", "normal"])
def test_draws_are_the_commands(command, generator, kind):
    flags = "--generator", generator, "--seed", 42, "--stream", 3, "--skip", 6, "--count", 7, "--as", kind
    draw = getattr(lockstep.Draws(generator, seed=42, stream=3, skip=6), f"{kind}s")
    assert [*draw(3), *draw((2, 2)).flat] == list(map(float, command("draw", *flags).split()))


def test_a_long_draw_is_numpys_twister():
    count = 3_000_000
    expected = np.random.RandomState(5489).randint(2**32, size=count, dtype=np.uint32)
    assert np.array_equal(lockstep.Draws("mt19937", 5489).integers(count), expected)
