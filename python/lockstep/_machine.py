"""What this machine can run on."""

from dataclasses import dataclass

from lockstep import _native


@dataclass(frozen=True)
class Gpu:
    name: str
    architecture: int  # 90 for compute capability 9.0
    multiprocessors: int
    memory_bytes: int
    why_unusable: str = ""  # empty if nothing is known to stand in the way


@dataclass(frozen=True)
class Machine:
    cores: int
    simd: tuple[str, ...]  # best last
    gpus: tuple[Gpu, ...]  # "cuda:N" is gpus[N]
    why_no_gpu: str


def this_machine() -> Machine:
    """What `lockstep devices` lists. It starts CUDA, if there is any."""
    cores, simd, gpus, why_no_gpu = _native.machine()
    return Machine(cores, tuple(simd), tuple(Gpu(*gpu) for gpu in gpus), why_no_gpu)
