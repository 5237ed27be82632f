"""What can go wrong, as data."""

from collections.abc import Iterable
from dataclasses import dataclass

from lockstep import _native

DICT_NAME = "<dict>"
"""What the engine calls the text that a dict was turned into."""


@dataclass(frozen=True)
class Fault:
    """One thing wrong with a job. Lines and columns count from 1, and a job from a dict has none."""

    place: str  # like instruments[3].strike
    cause: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    id: str | None = None  # of the instrument that it is in, if that was given one

    def __str__(self) -> str:
        place, cause, file, id = (
            (text or "").encode(errors="backslashreplace").decode()  # a file's name need not be UTF-8
            for text in (self.place, self.cause, self.file, self.id)
        )
        return _native.fault_text(place, cause, file, self.line or 0, self.column or 0, id)


def engine_fault(place: str, cause: str, file: str, line: int, column: int, id: str) -> Fault:
    if file == DICT_NAME:  # nobody has seen that text, so its lines would not help
        return Fault(place, cause, id=id or None)
    return Fault(place, cause, file or None, line or None, column or None, id or None)


class Error(Exception):
    """The base of Lockstep's own exceptions."""

    __module__ = "lockstep"


class JobError(Error, ValueError):
    """The job or the call is at fault, and nothing was priced."""

    __module__ = "lockstep"

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(faults)
        super().__init__(self.faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class DeviceError(Error, RuntimeError):
    """A processor that was asked for is absent, or has failed."""

    __module__ = "lockstep"


class Cancelled(Error):
    """The call's `cancel` event was set."""

    __module__ = "lockstep"
