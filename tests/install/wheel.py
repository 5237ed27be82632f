"""A wheel, in the clean environment that runs this, needs nothing else of the machine that built it."""

import re
from pathlib import Path

import pytest
from consumers import ROOT, digest, run

import lockstep

PACKAGE = Path(lockstep.__file__).parent
BINARIES = [PACKAGE / "lockstep", *PACKAGE.glob("_native*.so")]


def test_the_module_and_the_command_give_the_digest_of_the_readme():
    [promised] = re.findall(r"^digest (\w+)$", (ROOT / "README.md").read_text(), re.MULTILINE)
    job = ROOT / "configs/asian.yaml"
    assert lockstep.price(job).digest == digest(job) == promised


def test_every_stored_digest_of_a_short_run():
    rows = [line.split() for line in (ROOT / "tests/jobs/digests.txt").read_text().splitlines()]
    for stored, job, paths, generator in rows:
        if float(paths) < 1e6:
            assert lockstep.price(ROOT / job, paths=int(float(paths)), generator=generator).digest == stored, job


@pytest.mark.parametrize("binary", BINARIES, ids=lambda binary: binary.name)
def test_it_needs_only_the_c_library_and_looks_only_beside_itself(binary):
    dynamic = run("readelf", "--dynamic", binary)
    needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
    assert [name for name in needed if not re.match(r"lib(c|m|dl|pthread|rt)\.so|ld-linux", name)] == []
    [run_path] = re.findall(r"R(?:UN)?PATH.*\[(.*)\]", dynamic)
    assert run_path.split(":") == ["$ORIGIN/../nvidia/cu13/lib", "$ORIGIN/../nvidia/cuda_nvrtc/lib"]


def test_it_has_the_gpu_backend():
    assert "without the CUDA Toolkit" not in lockstep.this_machine().why_no_gpu
