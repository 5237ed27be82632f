"""What pricing a job gives."""

import datetime
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

from lockstep import _native
from lockstep._errors import Fault
from lockstep._record import Record

if TYPE_CHECKING:
    import pandas


class Greek(Record):
    """A derivative of a row's price."""

    name: str
    input: str = ""  # what it is taken by, like an asset's name
    value: float
    std_error: float

    @property
    def column(self) -> str:
        """Its name in a data frame, like delta[ACME] or theta."""
        return f"{self.name}[{self.input}]" if self.input else self.name


class Exercise(Record):
    """The chance that a trade is exercised at one time."""

    time: float
    date: datetime.date | None = None
    probability: float


class Run(Record):
    """The only part of the results that depends on the machine."""

    device: str
    simd: str
    threads: int
    seconds: float
    gpu_failure: str = ""  # why a GPU was left out, or left some of its work undone
    notice: str = ""  # which sums of an earlier release's checkpoint were run again


class Row(Record):
    """One trade in one scenario. As a dict it is a line of the data frame, with two columns for each Greek."""

    id: str
    scenario: str
    status: Literal["ok", "expired", "error"]
    price: float  # of the trade's whole quantity; NaN if the status is "error"
    std_error: float
    paths: int
    replicates: int | None = None  # if the error was taken across those, and not across paths
    change: float | None = None  # from the base row, in a scenario
    change_std_error: float | None = None
    upper_bound: float | None = None
    upper_bound_std_error: float | None = None
    step_bias: float | None = None  # the price, less that at half the time step
    step_bias_std_error: float | None = None
    lower_bound: float | None = None  # under an issuer's right; upper_bound is then the price
    lower_bound_std_error: float | None = None
    solved: float | None = None  # the term that gives the price that the trade's solve asks for
    solved_std_error: float | None = None
    currency: str | None = None  # of its payments, where the market names one
    local_price: float | None = None  # in that; price is in the reporting currency
    warnings: list[str]
    message: str  # why the status is "error"

    def __init__(self, fields: Mapping[str, Any], faults: Sequence[Fault] = ()) -> None:
        columns = {"id": "", "scenario": "", "status": "", "price": math.nan, "std_error": math.nan, "paths": 0}
        columns |= fields
        self.greeks = tuple(map(Greek, fields.get("greeks", ())))
        self.exercise = tuple(map(Exercise, fields.get("exercise", ())))
        self.faults = tuple(faults)
        for nested in ("greeks", "exercise"):
            columns.pop(nested, None)
        if solved := fields.get("solved"):
            columns |= {"solved": solved["value"], "solved_std_error": solved["std_error"]}
        for greek in self.greeks:
            columns |= {greek.column: greek.value, f"{greek.column}_std_error": greek.std_error}
        if self.exercise:
            columns["exercise"] = self.exercise
        notes = {"warnings": columns.pop("warnings"), "message": columns.pop("message", "")}
        super().__init__(columns | notes)


class Results(Sequence[Row]):
    """The rows, in the job's order. Index them by position, by id, or by id and scenario. Printing shows the table."""

    def __init__(self, priced: _native.Results, faults: Mapping[int, Sequence[Fault]]) -> None:
        self._priced = priced
        whole = json.loads(priced.json())
        self.rows = tuple(Row(fields, faults.get(i, ())) for i, fields in enumerate(whole["results"]))
        self.digest: str = whole["digest"]
        self.reporting_currency: str | None = whole.get("reporting_currency")
        self.numerics: int = whole["numerics"]
        self.run = Run(whole["run"])

    @property
    def faults(self) -> tuple[Fault, ...]:
        """Those of all rows whose status is "error"."""
        return tuple(fault for row in self.rows for fault in row.faults)

    def to_pandas(self) -> "pandas.DataFrame":
        """A line for each row. `pandas.DataFrame(results)` is the same."""
        import pandas

        return pandas.DataFrame(list(self.rows))

    def to_json(self) -> str:
        """What the command writes with --format json."""
        return self._json

    def to_csv(self) -> str:
        """What the command writes with --format csv."""
        return self._csv

    @overload
    def __getitem__(self, key: int | str | tuple[str, str]) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> tuple[Row, ...]: ...
    def __getitem__(self, key: int | str | tuple[str, str] | slice) -> Row | tuple[Row, ...]:
        if isinstance(key, str):
            return self._by_name[key, "base"]
        return self._by_name[key] if isinstance(key, tuple) else self.rows[key]

    def __contains__(self, key: object) -> bool:
        if isinstance(key, str | tuple):
            return ((key, "base") if isinstance(key, str) else key) in self._by_name
        return key in self.rows

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __str__(self) -> str:
        return self._table.rstrip("\n")

    def __repr__(self) -> str:
        return f"<lockstep.Results: {len(self)} row{'' if len(self) == 1 else 's'}, digest {self.digest}>"

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"_json": self._json, "_csv": self._csv, "_table": self._table}
        state.pop("_priced", None)
        return state

    # The texts are written when first asked for: a CSV with a column for each asset's Greeks can be very large.
    @cached_property
    def _json(self) -> str:
        return self._priced.json()

    @cached_property
    def _csv(self) -> str:
        return self._priced.csv()

    @cached_property
    def _table(self) -> str:
        return self._priced.table()

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], Row]:
        return {(row.id, row.scenario): row for row in self.rows}
