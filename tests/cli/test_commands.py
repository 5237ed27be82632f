"""Each command and flag does what its help says."""

import json
import math
import re
import struct
import subprocess
from pathlib import Path

import pytest
from harness import JOB, LOCKSTEP, digest, edit, price, run, save


@pytest.mark.parametrize(
    ("key", "value"), [("paths", "2e3"), ("seed", 0), ("seed", 2**64 - 1), ("generator", "MT19937")]
)
def test_override_outranks_the_job_and_its_instruments(key, value):
    job = edit("id: avg", "id: avg, simulation: {paths: 1000, seed: 10, generator: mrg32k3a}")
    written = edit("{paths: 1000, seed: 10}", json.dumps({"paths": 1000, "seed": 10, key: value}))
    assert digest(job, f"--{key}", value) == digest(written) != digest(job)


def test_standard_input():
    assert json.loads(run("price", "-", "--format", "json", input=JOB).stdout)["digest"] == digest()
    assert run("price", "-", input=edit("0.03", "3")).stderr.startswith("<stdin>:3:9: market.rate: ")


@pytest.mark.parametrize(("old", "new", "status"), [("1000", 2**40, 0), ("101", "x", 1), ("0.03", "x", 2)])
def test_check_validates_without_pricing(old, new, status):
    done = run("check", save(edit(old, str(new))))
    assert (done.returncode, done.stdout) == (status, "" if status else "ok: 3 trades\n")


def test_check_finds_what_a_scenario_breaks():
    job = save(JOB + "scenarios: [{name: up, vol: 0.1}, {name: calm, vol: -0.1}]")
    checked, priced = run("check", job), run("price", job)
    assert (checked.returncode, checked.stdout, checked.stderr) == (1, "", priced.stderr)
    assert checked.stderr.count('in scenario "calm"') == 3


def test_compare():
    done = run("compare", save(JOB), "--threads", 3)
    assert done.returncode == 0 and all(word in done.stdout for word in ["1 thread", "3 threads", "speed-up"])
    digests = re.findall("[0-9a-f]{64}", done.stdout)
    assert len(digests) >= 2 and set(digests) == {digest()}


def test_compare_writes_json(tmp_path):
    printed = run("compare", save(JOB), "--threads", 3, "--device", "cpu", "--format", "json")
    saved = run("compare", save(JOB), "--threads", 3, "--device", "cpu", "-o", tmp_path / "race.json")
    assert (printed.returncode, saved.returncode, saved.stdout) == (0, 0, "")
    for race in (json.loads(printed.stdout), json.loads((tmp_path / "race.json").read_text())):
        one, three = race["devices"]
        assert race["digests_agree"] and race["left_out"] == [] and one["digest"] == three["digest"] == digest()
        assert one["speed_up"] == 1 and three["speed_up"] == one["warm_seconds"] / three["warm_seconds"]
        assert "3 threads" in three["name"] and three["first_seconds"] > 0


def test_devices():
    done = run("devices")
    assert done.returncode == 0 and re.match("cpu .*scalar\n(cuda:0|no GPU)", done.stdout)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "price compare check draw devices Exit"),
        ("price", "--format --output --paths --seed --generator --device --threads --simd --block-size --cuda-streams"),
        ("draw", "--generator --seed --stream --skip --count --as --binary"),
        *[(command, "JOB") for command in ["check", "compare"]],
    ],
)
def test_help(command, words):
    done = run(*command.split(), "--help")
    assert done.returncode == 0 and all(word in done.stdout for word in words.split())


def draw(generator, kind, count, *flags):
    done = run("draw", "--generator", generator, "--as", kind, "--count", count, *flags)
    assert done.returncode == 0
    return [float(line) for line in done.stdout.splitlines()]


def test_mt19937_gives_the_word_that_the_cpp_standard_requires():
    assert draw("mt19937", "integer", 1, "--seed", 5489, "--skip", 9999) == [4123659995]


def test_mt19937_uniforms_and_normals_come_from_its_words():
    u, v = ((word + 0.5) / 2**32 for word in draw("mt19937", "integer", 2))
    assert draw("mt19937", "uniform", 2) == [u, v]
    pair = [math.sqrt(-2 * math.log(u)) * f(math.tau * v) for f in (math.sin, math.cos)]
    assert draw("mt19937", "normal", 2) == pytest.approx(pair, abs=1e-14)


@pytest.mark.parametrize("generator", ["mrg32k3a", "mt19937"])
@pytest.mark.parametrize(("kind", "code"), [("integer", "I"), ("uniform", "d"), ("normal", "d")])
def test_draw(generator, kind, code):
    numbers = draw(generator, kind, 20_001, "--stream", 3)
    assert draw(generator, kind, 5, "--stream", 3, "--skip", 19_996) == numbers[-5:]
    assert draw(generator, kind, 5) != numbers[:5] and draw(generator, kind, 0) == []
    flags = f"--generator {generator} --as {kind} --count 20001 --stream 3 --binary"
    assert list(struct.unpack(f"20001{code}", run("draw", *flags.split(), encoding=None).stdout)) == numbers


def test_the_host_example_prints_what_draw_does():
    example = subprocess.run([Path(LOCKSTEP).with_name("rng_host")], capture_output=True, text=True, check=True)
    lines = dict(line.split() for line in example.stdout.splitlines())
    assert len(lines) == 3
    for generator, normal in lines.items():
        drawn = run("draw", "--generator", generator, "--seed", 42, "--stream", 7, "--count", 1, "--as", "normal")
        assert float(drawn.stdout) == float(normal)


def test_explained_paths_average_to_the_price():
    row = price(JOB, "--paths", 3)["results"][1]
    runs = [run("explain", "job.yaml", "--id", "avg", "--path", n, "--paths", 3, "--format", "json") for n in range(4)]
    paths = [json.loads(done.stdout) for done in runs[:3]]
    assert sum(path["value"] for path in paths) / 3 == pytest.approx(row["price"], abs=1e-13)
    assert [step["time"] for step in paths[0]["steps"]] == [0.25, 0.5]
    assert runs[3].returncode == 2 and "paths 0 to 2" in runs[3].stderr
    assert "did you mean avg" in run("explain", "job.yaml", "--id", "avgg").stderr
