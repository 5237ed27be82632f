"""Runs clang on one file, with the largest of the common headers precompiled, if the file includes that anyway.

    precompiled.py FOLDER COMPILER FLAG... -MD -MT OBJECT -MF DEPENDENCIES -o OBJECT -c FILE

A file so sees no declaration that it would lack alone, and takes half the time.
"""

import fcntl
import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMON = [
    "engine/run/runner.hpp",
    "engine/instruments/instruments.hpp",
    "engine/book/book.hpp",
    "engine/trade/booked_trade.hpp",
    "engine/market/market_data.hpp",
    "engine/plan/batch.hpp",
    "engine/base/place.hpp",
    "include/lockstep/results.hpp",
    "models/common/curve.hpp",
]


def precompile(compiler: list[str], header: str, folder: Path) -> Path:
    output = folder / hashlib.sha256(repr((compiler, header)).encode()).hexdigest()
    with output.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not output.exists():
            source = output.with_suffix(".hpp")
            source.write_text(f'#include "{ROOT / header}"\n')
            subprocess.run([*compiler, "-fpch-instantiate-templates", source, "-o", output], check=True)
    return output


def main() -> None:
    folder, *command = sys.argv[1:]
    compiler = command[: command.index("-MD")]
    listing = [*compiler, "-MM", "-MG", "-nostdinc", command[-1]]
    included = subprocess.run(listing, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
    header = next((header for header in COMMON if str(ROOT / header) in included), None)
    options = ["-include-pch", str(precompile(compiler, header, Path(folder)))] if header else []
    os.execvp(command[0], [*command, *options])


if __name__ == "__main__":
    main()
