"""Nothing about the processor or its C library can reach a result."""

import os
import re
import subprocess
from collections import defaultdict

import pytest
from harness import JOB, digest

LIBRARIES = [os.path.abspath(path) for path in os.environ["LOCKSTEP_LIBRARY"].split(":")]


@pytest.mark.parametrize("flags", ["", "--simd scalar", "--threads 1", "--threads 5 --block-size 96 --cuda-streams 3"])
@pytest.mark.parametrize("generator", ["mrg32k3a", "mt19937", "sobol"])
def test_same_digest_when_the_c_library_has_no_fma(generator, flags):
    sampling = ["--generator", generator, "--paths", 20_001]
    environment = {**os.environ, "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4"}
    assert digest(JOB, *sampling, *flags.split(), env=environment) == digest(JOB, *sampling)


@pytest.fixture(scope="module")
def symbols():
    """The object, name and kind of each external symbol in the libraries."""
    command = ["nm", "--portability", "--print-file-name", "--extern-only"]
    listing = subprocess.check_output([*command, *LIBRARIES], text=True)
    found = re.findall(r"\[([^\[\]]+)\]: (\S+) (\S)", listing)
    assert found
    return found


def test_library_calls_no_elementary_function_of_the_c_library(symbols):
    # log10 is let by: it only chooses how many decimals the table shows.
    elementary = r"(__|_ZGV\w+_)?(exp(2|10|m1)?|log(2|1p)?|pow|sin|cos|sincos|tan|erfc?)[fl]?(_finite)?"
    assert [(member, name) for member, name, _ in symbols if re.fullmatch(elementary, name)] == []


@pytest.mark.parametrize("wide", ["stages_avx2.cpp.o", "stages_avx512.cpp.o"])
def test_wide_objects_share_no_weak_symbol(symbols, wide):
    """The linker keeps any one copy of a weak symbol, so a wide copy could run on a processor without the set."""
    members = defaultdict(set)
    for member, name, _ in symbols:
        members[name].add(member)
    if not any(member == wide for member, _, _ in symbols):
        assert os.uname().machine != "x86_64"
        pytest.skip("not an x86-64 build")
    weak = [name for member, name, kind in symbols if member == wide and kind in "WV"]
    # The pointer to the exception personality is data that the compiler puts in every object.
    assert [name for name in weak if members[name] != {wide} and not name.startswith("DW.ref.")] == []
