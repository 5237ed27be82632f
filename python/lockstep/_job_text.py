"""Writes Python's values as a job's text, so that a dict meets the same reader and the same checks as a file."""

import datetime
import json
import math
import os
from collections.abc import Iterable, Mapping, Set, Sized
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from lockstep._errors import Fault, JobError

_NESTING = 64  # the reader's limit
_quoted = json.JSONEncoder(ensure_ascii=False).encode


class _Unusable(Exception):
    """Why a value has no spelling in a job."""


def job_text(job: Mapping[Any, object], place: str = "") -> str:
    """Block YAML. Raises JobError with every value that cannot be written."""
    faults: list[Fault] = []
    text = _write(job, place, (), faults)
    if faults:
        raise JobError(faults)
    return text


def argument_text(value: object, name: str) -> str:
    """One argument of a call, as it would be typed after the command."""
    try:
        return _spell(value)
    except _Unusable as cause:
        raise JobError([Fault(name, str(cause))]) from None


def flow_text(value: object, place: str, depth: int = 0) -> str:
    """On one line, as a table's cell holds a list or a map."""
    try:
        if isinstance(value, str | bytes | bytearray) or not isinstance(value, Iterable):
            return _quoted(_spell(value))
        if depth == _NESTING:
            raise _Unusable(f"is nested over {_NESTING} deep")
        if isinstance(value, Mapping):
            entries = (f"{_quoted(_spell(key))}: {flow_text(item, place, depth + 1)}" for key, item in value.items())
            return "{" + ", ".join(entries) + "}"
        return "[" + ", ".join(flow_text(item, place, depth + 1) for item in _items(value)) + "]"
    except _Unusable as cause:
        raise JobError([Fault(place, str(cause))]) from None


def optional_text(value: object, name: str) -> str | None:
    return None if value is None else argument_text(value, name)


def _write(value: Any, place: str, parents: tuple[int, ...], faults: list[Fault]) -> str:
    """What follows a key's colon or an item's dash. `parents` are the identities of the collections around it."""
    try:
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        if value is None:
            return " null"
        if isinstance(value, str | bytes | bytearray) or not isinstance(value, Iterable):
            return " " + _quoted(_spell(value))
        if id(value) in parents:
            raise _Unusable("contains itself")
        if len(parents) == _NESTING:
            raise _Unusable(f"is nested over {_NESTING} deep")
        line, inside = "\n" + " " * len(parents), (*parents, id(value))
        if isinstance(value, Mapping):
            return "".join(line + _write_entry(*entry, place, inside, faults) for entry in value.items()) or " {}"
        items = enumerate(_items(value))
        return "".join(f"{line}-{_write(item, f'{place}[{i}]', inside, faults)}" for i, item in items) or " []"
    except _Unusable as cause:
        faults.append(Fault(place, str(cause)))
        return ""


def _write_entry(key: object, value: object, place: str, parents: tuple[int, ...], faults: list[Fault]) -> str:
    try:
        name = _spell(key)
    except _Unusable as cause:
        faults.append(Fault(place, f"as a key, {cause}"))
        return ""
    return f"{_quoted(name)}:{_write(value, f'{place}.{name}' if place else name, parents, faults)}"


def _items(values: Iterable[object]) -> Iterable[object]:
    if isinstance(values, np.ndarray):
        return np.asarray(values) if isinstance(values, np.matrix) else values  # a matrix's rows are matrices
    if hasattr(values, "to_dict"):  # pandas, where either the labels or the values might be what is meant
        hint = 'to_dict("records") or to_numpy()' if hasattr(values, "columns") else "to_dict() or to_numpy()"
        raise _Unusable(f"a {type(values).__name__} could be a map or a list; give its {hint}")
    if isinstance(values, Set):
        raise _Unusable("a set has no order; give a list")
    if not isinstance(values, Sized):
        raise _Unusable("an iterator can be read only once; give a list")
    return values


def _spell(value: object) -> str:
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    match value:
        case str():
            return _spell_text(value)
        case bool() | np.bool_():
            return "true" if value else "false"
        case datetime.timedelta() | np.timedelta64():  # before the integers, of which NumPy's is one
            return _spell_days(value)
        case int() | Integral():
            return str(int(value))
        case float() | Real() | Decimal():
            if not math.isfinite(value):
                raise _Unusable(f"{value} is not a finite number")
            return repr(float(value))  # the shortest text that reads back to the same bits
        case datetime.date() | np.datetime64():
            return _spell_date(value)
    raise _Unusable(f"a value of type {type(value).__name__} has no meaning in a job")


def _spell_text(text: str) -> str:
    try:
        return text.encode().decode()  # and so a plain str, where it was an enum's member
    except UnicodeEncodeError:
        raise _Unusable(f"{text!r} cannot be written in UTF-8") from None


def _spell_date(value: datetime.date | np.datetime64) -> str:
    if value != value:
        raise _Unusable("NaT is not a date")
    if isinstance(value, np.datetime64):
        day = value.astype("datetime64[D]")
        text, is_midnight = str(day), bool(day == value)
    elif isinstance(value, datetime.datetime):
        text = value.date().isoformat()
        is_midnight = value.time() == datetime.time() and getattr(value, "nanosecond", 0) == 0
    else:
        return value.isoformat()
    if not is_midnight:
        raise _Unusable(f"{value} has a time of day; give a date, or a number of years")
    return text


def _spell_days(value: datetime.timedelta | np.timedelta64) -> str:
    if isinstance(value, np.timedelta64) and np.datetime_data(value.dtype)[0] in ("M", "Y", "generic"):
        raise _Unusable(f"{value!r} is not a number of days; write a tenor, like 6M")
    days = float(value / np.timedelta64(1, "D") if isinstance(value, np.timedelta64) else value / datetime.timedelta(1))
    if not days.is_integer():
        raise _Unusable(f"{value} is not a whole number of days")
    return f"{int(days)}D"
