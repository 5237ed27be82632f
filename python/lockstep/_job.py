"""A job: a market, trades on it, and how to simulate them."""

import datetime
from collections.abc import Mapping
from os import PathLike
from typing import Any, TypeAlias

from lockstep import _native
from lockstep._errors import DICT_NAME, Fault, JobError
from lockstep._frames import without_frames
from lockstep._job_text import job_text, optional_text

File: TypeAlias = str | PathLike[str]
Source: TypeAlias = File | Mapping[str, Any]


class Job:
    """A validated job, to price as often as you like. It never changes.

    `source` is the path of a YAML or JSON file, or a dict with the same keys and perhaps data frames. `paths`,
    `seed` and `generator` override the job and its instruments. A fault outside the instruments raises JobError; a
    faulty instrument is kept, and fails only its own row.
    """

    def __init__(
        self, source: Source, *, paths: float | None = None, seed: int | None = None, generator: str | None = None
    ) -> None:
        overrides = _overrides(paths, seed, generator)
        if isinstance(source, Mapping):
            keys, tables = without_frames(source, "")
            self._native = _native.read_text(job_text(keys).encode(), DICT_NAME, overrides, tables)
        elif not isinstance(source, str | PathLike):
            raise TypeError(f"a job is a path or a dict, not {type(source).__name__}")
        elif isinstance(source, str) and "\n" in source:
            raise JobError([Fault("job", "a string is a file's path; for a job's text, use Job.from_text")])
        else:
            self._native = _native.read_file(source, overrides)

    @classmethod
    def from_text(
        cls,
        text: str | bytes,
        name: File = "<text>",
        *,
        paths: float | None = None,
        seed: int | None = None,
        generator: str | None = None,
    ) -> "Job":
        """Reads YAML or JSON. `name` stands for it in messages, and files that it names are found relative to that."""
        job = cls.__new__(cls)
        encoded = text.encode(errors="surrogatepass") if isinstance(text, str) else text
        job._native = _native.read_text(encoded, name, _overrides(paths, seed, generator), {})
        return job

    def with_market(self, market: Source, valuation_date: datetime.date | str | None = None) -> "Job":
        """The same trades, settings and scenarios on another market, without reading them again. It has no `pnl`.

        `market` is a file or a dict that holds what a job has under that key.
        """
        date = optional_text(valuation_date, "valuation_date")
        job = Job.__new__(Job)
        if isinstance(market, Mapping):
            keys, tables = without_frames(market, "market")
            job._native = _native.with_market_text(self._native, job_text(keys, "market"), DICT_NAME, date, tables)
        else:
            job._native = _native.with_market_file(self._native, market, date)
        return job

    @property
    def faults(self) -> tuple[Fault, ...]:
        """Those of all faulty instruments, found without pricing."""
        return tuple(self._native.faults())

    def __len__(self) -> int:
        return self._native.size()

    def __repr__(self) -> str:
        return f"<lockstep.Job: {len(self)} trade{'' if len(self) == 1 else 's'}>"


def native_job(
    job: Job | Source, paths: float | None = None, seed: int | None = None, generator: str | None = None
) -> _native.Job:
    if not isinstance(job, Job):
        return Job(job, paths=paths, seed=seed, generator=generator)._native
    if (paths, seed, generator) != (None, None, None):
        raise TypeError("a Job never changes; give paths, seed and generator when you make it")
    return job._native


def _overrides(paths: float | None, seed: int | None, generator: str | None) -> _native.Simulation:
    return _native.Simulation.read(
        optional_text(paths, "paths"), optional_text(seed, "seed"), optional_text(generator, "generator")
    )
