"""Runs every benchmark, and prints the figures as JSON: measure.py FOLDER_OF_PROGRAMS."""

import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from figures import KERNELS

# Ratios between these are the headline, so they take turns, and the median of five runs counts.
RACED = "asian|asian_mt19937|asian_philox_single|european|heston|note_flat|note_local|note_rates"
HEADLINE = rf"^({RACED})/(gpu/|one_core(_avx2)?/|peer_(curand|boost_mt))"
# Each of these has a process to itself, since it reports the peak of memory.
ALONE = ["^book/", "^stocks/", "^desk/.*/prices", "^desk/.*/bumps", "^desk/.*/inputs"]
ALONE += ["^morning/desk", "^morning/options", "^morning/read/options", "^morning/read/desk"]
ALONE += ["^exposure/one_core", "^exposure/all_cores", "^exposure/gpu"]
MILLISECONDS = {"ns": 1e-6, "us": 1e-3, "ms": 1.0, "s": 1e3}


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def benchmarks(program: Path, pattern: str, *options: str) -> dict[str, dict[str, Any]]:
    text = output(program, f"--benchmark_filter={pattern}", "--benchmark_format=json", *options)
    found = {}
    for run in json.loads(text)["benchmarks"]:
        if not run.get("error_occurred") and run.get("aggregate_name", "median") == "median":
            name = re.sub(r"/(real_time|iterations:\d+|threads:\d+|repeats:\d+)", "", run["run_name"])
            found[name] = run | {"ms": run["real_time"] * MILLISECONDS[run["time_unit"]]}
    return found


def count_instructions(program: Path, name: str, steps: float) -> dict[str, float]:
    """For each step of a thread, by Nsight Compute. A benchmark this short makes its warm-up call and one more."""
    metrics = {"smsp__inst_executed.sum": "instructions", "smsp__inst_executed_pipe_fp64.sum": "fp64"}
    with tempfile.NamedTemporaryFile("r") as log:
        profiler = ["ncu", "--csv", "--clock-control=none", "--print-units=base", f"--log-file={log.name}"]
        choice = ["--kernel-name=regex:price|walk|simulate|jump", f"--metrics={','.join(metrics)}"]
        output(*profiler, *choice, program, f"--benchmark_filter=^{re.escape(name)}", "--benchmark_min_time=1e-9")
        counts = dict.fromkeys(metrics.values(), 0.0)
        for row in csv.DictReader(line for line in log if line.startswith('"')):
            counts[metrics[row["Metric Name"]]] += float(row["Metric Value"].replace(",", "")) * 32 / (2 * steps)
    return counts


def describe_machine(programs: Path) -> dict[str, str]:
    devices = dict(line.split(maxsplit=1) for line in output(programs / "lockstep", "devices").splitlines())
    cpu = dict(re.findall(r"(?m)^(model name|cpu family|model)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    name = cpu.get("model name", "unnamed") + (" (family {cpu family}, model {model})".format_map(cpu) if cpu else "")
    return {"CPU": f"{name}; {devices['cpu']}", "GPU": devices.get("cuda:0", "none")}


def main(programs: Path) -> None:
    program = programs / "lockstep_bench"
    turns = ["--benchmark_repetitions=5", "--benchmark_enable_random_interleaving=true"]
    runs = benchmarks(program, HEADLINE, "--benchmark_min_time=0.1", *turns)
    for pattern in (*ALONE, "-" + "|".join([HEADLINE, *ALONE])):
        runs |= benchmarks(program, pattern, "--benchmark_min_time=0.15")
    for name in KERNELS.values():
        if name in runs and shutil.which("ncu"):
            runs[name] |= count_instructions(program, name, runs[name]["steps"] * runs[name]["ms"] / 1000)
    json.dump({"machine": describe_machine(programs), "runs": runs}, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
