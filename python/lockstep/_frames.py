"""Writes a job's data frames as CSV, so that they meet the same reader and the same checks as files."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

from lockstep._job_text import argument_text, flow_text

_MARKET = r"(pnl\.)?market"
# The places that may have a table, and the maps on the way to them.
_TABLE = re.compile(
    rf"instruments|scenarios|{_MARKET}\.(assets\..+\.(quotes(\.rows)?|fixings)|(.+\.)?rate_fixings)", re.I
)
_ON_THE_WAY = re.compile(rf"|pnl|{_MARKET}(\.(assets|currencies)(\..+)?)?", re.I)
_DEEPEST = 6


def without_frames(keys: Mapping[Any, Any], place: str) -> tuple[Mapping[Any, Any], dict[str, str]]:
    """The same keys with a name in the place of each frame, and the CSV text that each name stands for."""
    tables: dict[str, str] = {}

    def replaced(value: Any, place: str, depth: int) -> Any:
        if hasattr(value, "to_csv") and hasattr(value, "index") and _TABLE.fullmatch(place):
            if not hasattr(value, "columns"):  # a series of fixings
                return value.dropna().to_dict()
            tables[f"<{place}>.csv"] = _csv_text(value, place)
            return f"<{place}>.csv"
        if isinstance(value, Mapping) and depth < _DEEPEST and _ON_THE_WAY.fullmatch(place):
            items = {
                key: replaced(item, f"{place}.{key}" if place else str(key), depth + 1) for key, item in value.items()
            }
            if any(items[key] is not item for key, item in value.items()):
                return items
        return value

    return replaced(keys, place, 0), tables


def _csv_text(frame: Any, place: str) -> str:
    """An index counts as a column if it has a name, or holds dates."""
    if frame.index.names == [None] and frame.index.inferred_type in ("date", "datetime64") and "date" not in frame:
        frame = frame.rename_axis("date")
    frame = frame.reset_index(drop=frame.index.names == [None] or frame.index.name in frame)
    columns = [_cells(frame.iloc[:, i], place, str(name)) for i, name in enumerate(frame.columns)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        ".".join(filter(None, map(str, name))) if isinstance(name, tuple) else name for name in frame.columns
    )
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue()


def _cells(column: Any, place: str, name: str) -> list[str]:
    def cell(row: int, value: object) -> str:
        if type(value) is str:
            return value
        at = f"{place}[{row}].{name}"
        return (
            flow_text(value, at)
            if isinstance(value, Iterable) and not isinstance(value, str)
            else argument_text(value, at)
        )

    if name.lower().startswith(("x-", "x_")):
        return [""] * len(column)
    return [
        "" if is_missing else cell(row, value)
        for row, (value, is_missing) in enumerate(zip(column, column.isna(), strict=True))
    ]
