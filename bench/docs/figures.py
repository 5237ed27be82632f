"""What measure.py found, and which benchmarks the manual sets beside which."""

import json
import math
from pathlib import Path
from typing import NamedTuple


class Figures:
    def __init__(self, file: Path) -> None:
        whole = json.loads(file.read_text())
        self.machine: dict[str, str] = whole["machine"]
        self._runs: dict[str, dict[str, float]] = whole["runs"]

    def __call__(self, name: str, counter: str = "steps") -> float:
        """Of the benchmark whose name is, or starts with, these parts. It is NaN if that did not run."""
        found = [run for key, run in self._runs.items() if f"{key}/".startswith(f"{name}/")]
        return self._runs.get(name, found[0] if found else {}).get(counter, math.nan)

    def names(self, start: str) -> list[str]:
        return [name for name in self._runs if name.startswith(start)]


class Race(NamedTuple):
    job: str
    ours: str
    peer: str
    peers: str


CURAND = ("cuRAND MRG32k3a", "asian/peer_curand_mrg32k3a")
BOOST = ("Boost.Random", "asian/peer_boost_mt19937_64")

GPU_RACES = [
    Race("Asian", "asian/gpu", *CURAND),
    Race("European", "european/gpu", CURAND[0], "european/peer_curand_mrg32k3a"),
    Race("Heston call", "heston/gpu", CURAND[0], "heston/peer_curand_mrg32k3a"),
    Race("Note, flat vols", "note_flat/gpu", CURAND[0], "note_flat/peer_curand_mrg32k3a"),
    Race("Note, local vol", "note_local/gpu", CURAND[0], "note_local/peer_curand_mrg32k3a"),
    Race("Asian, mt19937", "asian_mt19937/gpu", *CURAND),
    Race("Asian, single, philox", "asian_philox_single/gpu", "cuRAND Philox", "asian_philox_single/peer_curand_philox"),
]

CPU_RACES = [
    Race("Asian", "asian/one_core", *BOOST),
    Race("Note, flat vols", "note_flat/one_core", BOOST[0], "note_flat/peer_boost_mt19937_64"),
    Race("Note, local vol", "note_local/one_core", BOOST[0], "note_local/peer_boost_mt19937_64"),
    Race("Asian, AVX2", "asian/one_core_avx2", *BOOST),
    Race("Note, flat vols, AVX2", "note_flat/one_core_avx2", BOOST[0], "note_flat/peer_boost_mt19937_64"),
    Race("Note, local vol, AVX2", "note_local/one_core_avx2", BOOST[0], "note_local/peer_boost_mt19937_64"),
    Race("Asian, mt19937", "asian_mt19937/one_core", *BOOST),
    Race("Asian, portable fallback", "asian/one_core_scalar", *BOOST),
    Race("Asian", "asian/one_core", "QuantLib", "asian/peer_quantlib"),
    Race("Heston call", "heston/one_core", "QuantLib", "heston/peer_quantlib"),
    Race("Bermudan put, with its rule", "bermudan/one_core", "QuantLib", "bermudan/peer_quantlib"),
]

# Those whose instructions are counted.
KERNELS = {
    "Asian": "asian/gpu/2^22",
    "Asian, cuRAND's": "asian/peer_curand_mrg32k3a/2^22",
    "Asian, mt19937": "asian_mt19937/gpu/2^22",
    "Asian, sobol": "asian_sobol/gpu/2^22",
    "European": "european/gpu/2^30",
    "Heston call": "heston/gpu/2^22",
    "Heston call, cuRAND's": "heston/peer_curand_mrg32k3a/2^22",
    "Note, flat vols": "note_flat/gpu/2^22",
    "Note, local vol": "note_local/gpu/2^22",
    "Asian, single, philox": "asian_philox_single/gpu/2^22",
    "Asian, single, cuRAND's Philox": "asian_philox_single/peer_curand_philox/2^22",
}
