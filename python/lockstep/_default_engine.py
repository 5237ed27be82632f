"""An Engine's methods as functions, on engines that stay warm between calls."""

from functools import lru_cache
from threading import Event

from lockstep._calibration import Calibration
from lockstep._engine import Engine, Progress, Units
from lockstep._explanation import Explanation, Paths
from lockstep._job import File, Job, Source
from lockstep._results import Report, Results


@lru_cache(maxsize=8)
def _engine(device: str, threads: int) -> Engine:
    return Engine(device, threads=threads)


def price(
    job: Job | Source,
    *,
    paths: float | None = None,
    seed: int | None = None,
    generator: str | None = None,
    device: str = "auto",
    threads: int = 0,
    progress: Progress | None = None,
    cancel: Event | None = None,
    checkpoint: File | None = None,
    units: Units = "plain",
) -> Results:
    """Prices a job: the path of a YAML or JSON file, a dict with the same keys, or a Job.

    A faulty instrument fails its own row, and any other fault raises JobError. `device` and `threads` are as for
    Engine, and never change a result. The rest are as for Engine.price.
    """
    return _engine(device, threads).price(
        job,
        paths=paths,
        seed=seed,
        generator=generator,
        progress=progress,
        cancel=cancel,
        checkpoint=checkpoint,
        units=units,
    )


def report(
    job: Job | Source,
    *,
    title: str = "",
    job_text: bool = True,
    device: str = "auto",
    threads: int = 0,
    progress: Progress | None = None,
    cancel: Event | None = None,
    checkpoint: File | None = None,
    units: Units = "plain",
) -> Report:
    """Prices a job and makes its page, which a notebook shows. The arguments are as for `price` and Engine.report."""
    return _engine(device, threads).report(
        job, title=title, job_text=job_text, progress=progress, cancel=cancel, checkpoint=checkpoint, units=units
    )


def calibrate(job: Job | Source, *, device: str = "auto", threads: int = 0, cancel: Event | None = None) -> Calibration:
    """Fits each asset of a job that has quotes or a surface. `price` then reuses those fits, on the same engine."""
    return _engine(device, threads).calibrate(job, cancel=cancel)


def explain(job: Job | Source, id: str | None = None, *, path: int = 0) -> Explanation:
    """Replays one path of a trade: its draws, levels and cash flows. A job of one trade needs no id."""
    return _engine("auto", 0).explain(job, id, path=path)


def paths(
    job: Job | Source,
    id: str | None = None,
    *,
    count: int,
    first: int = 0,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Paths:
    """Replays `count` paths of a trade from `first` on, as NumPy arrays. They are the paths that `price` takes."""
    return _engine("auto", 0).paths(job, id, count=count, first=first, progress=progress, cancel=cancel)
