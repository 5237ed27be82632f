"""Prices jobs on the CPU or on GPUs. Where a job runs never changes its results."""

from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Literal, TypeAlias

from lockstep import _native
from lockstep._calibration import Calibration
from lockstep._errors import Cancelled, Fault, JobError
from lockstep._explanation import Explanation, Paths
from lockstep._job import File, Job, Source, native_job
from lockstep._job_text import argument_text, optional_text
from lockstep._results import Report, Results

Progress: TypeAlias = Callable[[float], object]
Units: TypeAlias = Literal["plain", "desk"]


class Engine:
    """Keeps threads, the GPU, compiled kernels and fits between calls. Calls from several threads take turns.

    `device` is "auto", "cpu", "cuda", "cuda:N" or "all", and `simd` is "auto", "scalar", "avx2", "avx512" or "neon".
    `gpu_memory_bytes` is the most that it allocates on each GPU. A 0 leaves the choice to the engine.
    """

    def __init__(
        self,
        device: str = "auto",
        *,
        threads: int = 0,
        simd: str = "auto",
        block_size: int = 0,
        cuda_streams: int = 0,
        gpu_memory_bytes: float = 0,
    ) -> None:
        memory = argument_text(gpu_memory_bytes, "gpu_memory_bytes")
        self._open = partial(_native.Engine, device, threads, simd, block_size, cuda_streams, memory)
        self._opened = self._open()

    def price(
        self,
        job: Job | Source,
        *,
        paths: float | None = None,
        seed: int | None = None,
        generator: str | None = None,
        progress: Progress | None = None,
        cancel: Event | None = None,
        checkpoint: File | None = None,
        units: Units = "plain",
    ) -> Results:
        """Prices a Job, a file or a dict. A faulty instrument fails its own row, and any other fault raises JobError.

        `paths`, `seed` and `generator` override the job and its instruments. `progress` gets the share done, on this
        thread, about every 50 ms. Setting `cancel` raises Cancelled. `checkpoint` is a file to resume from, if it
        exists, and to save to about every 2 s. With `units="desk"` the Greeks are in desk units.
        """
        read = native_job(job, paths, seed, generator)
        return Results(self._engine().price(read, _poller(progress, cancel), checkpoint, _is_desk(units)))

    def report(
        self,
        job: Job | Source,
        *,
        title: str = "",
        job_text: bool = True,
        progress: Progress | None = None,
        cancel: Event | None = None,
        checkpoint: File | None = None,
        units: Units = "plain",
    ) -> Report:
        """Prices a job as `price` does, and makes its page. With `job_text=False` that leaves out the job's files."""
        poller, name = _poller(progress, cancel), argument_text(title, "title")
        results, page = self._engine().report(native_job(job), poller, checkpoint, _is_desk(units), name, job_text)
        return Report(Results(results), page)

    def calibrate(self, job: Job | Source, *, cancel: Event | None = None) -> Calibration:
        """Fits all quotes, surfaces and swaptions, and prices nothing. A job with none raises JobError."""
        return Calibration(*self._engine().calibrate(native_job(job), _poller(None, cancel)))

    def explain(self, job: Job | Source, id: str | None = None, *, path: int = 0) -> Explanation:
        """Replays one path on the CPU. Paths count from 0, and a job of one trade needs no id."""
        replayed = self._engine().explain(native_job(job), optional_text(id, "id"), argument_text(path, "path"))
        return Explanation(*replayed)

    def paths(
        self,
        job: Job | Source,
        id: str | None = None,
        *,
        count: int,
        first: int = 0,
        progress: Progress | None = None,
        cancel: Event | None = None,
    ) -> Paths:
        """Replays `count` paths from `first` on, as arrays. A faulty trade raises JobError."""
        assets, step_draws, times, draws, prices, levels, values, random_rates, discounts = self._engine().paths(
            native_job(job),
            optional_text(id, "id"),
            argument_text(first, "first"),
            argument_text(count, "count"),
            _poller(progress, cancel),
        )
        shape = len(values), len(times)
        return Paths(
            assets=tuple(assets),
            times=times,
            draws=draws.reshape(*shape, step_draws),
            prices=prices.reshape(*shape, len(assets)),
            levels=levels.reshape(shape) if levels.size == len(values) * len(times) else None,
            values=values,
            random_rates=tuple(random_rates),
            discounts=discounts.reshape(*shape, len(random_rates)),
        )

    def _engine(self) -> _native.Engine:
        if self._opened.is_inherited():  # across a fork, which leaves its threads behind
            self._opened = self._open()
        return self._opened


def _is_desk(units: str) -> bool:
    if units not in ("plain", "desk"):
        raise JobError([Fault("units", f"must be plain or desk, not {units!r}")])
    return units == "desk"


def _poller(progress: Progress | None, cancel: Event | None) -> Progress | None:
    if cancel is None:
        return progress
    if cancel.is_set():
        raise Cancelled("cancelled")

    def poll(done: float) -> None:
        if progress is not None:
            progress(done)
        if cancel.is_set():
            raise Cancelled("cancelled")

    return poll
