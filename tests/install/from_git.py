"""Builds from a git URL. Each compiles the whole engine, so only scripts/test-from-git runs them."""

import json

from consumers import JOB, ROOT, assert_host_gets_the_commands_bits, digest, run

URL = ROOT.as_uri()
COMMIT = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()


def test_fetch_content_in_a_hostile_host_without_a_build_type(tmp_path):
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in ("CLI11", "MPI", "GTest")]
    assert_host_gets_the_commands_bits(tmp_path, f"-DLOCKSTEP_URL={URL}", f"-DLOCKSTEP_COMMIT={COMMIT}", *absent)
    compiled = json.loads((tmp_path / "compile_commands.json").read_text())
    levels = [[flag for flag in unit["command"].split() if flag.startswith("-O")] for unit in compiled]
    assert {flags[-1] for flags in levels} == {"-O3"}


def test_pip_installs_the_package_and_the_command(tmp_path):
    run("python3", "-m", "venv", tmp_path)
    run(tmp_path / "bin/pip", "install", f"git+{URL}@{COMMIT}")
    script = "import sys, lockstep; print(lockstep.price(sys.argv[1]).digest)"
    assert run(tmp_path / "bin/python", "-c", script, JOB).strip() == digest()
    assert digest(command=tmp_path / "bin/lockstep") == digest()
