"""The parts of the results: rows, totals and VaR."""

import datetime
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from lockstep._errors import Fault
from lockstep._record import Record


class Greek(Record):
    """A derivative of a row's price, or of a CVA."""

    name: str
    input: str = ""  # what it is taken by, like an asset's name
    value: float
    std_error: float
    unit: str = ""  # in desk units, like "per_bp"

    @property
    def column(self) -> str:
        """Its name in a data frame, like delta[ACME], theta or theta_per_day."""
        name = f"{self.name}_{self.unit}" if self.unit else self.name
        return f"{name}[{self.input}]" if self.input else name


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
    paid: float | None = None  # on the way to a scenario's later time; change includes it
    warnings: list[str]
    message: str  # why the status is "error"

    def __init__(self, fields: Mapping[str, Any], faults: Sequence[Fault] = ()) -> None:
        columns = {"id": "", "scenario": "", "status": "", "price": math.nan, "std_error": math.nan, "paths": 0}
        columns |= fields
        self.greeks = tuple(map(Greek, fields.get("greeks", ())))
        self.exercise = tuple(map(Exercise, fields.get("exercise", ())))
        self.faults = tuple(faults)
        self.tags: dict[str, str] = fields.get("tags", {})
        self.pnl: dict[str, Any] | None = fields.get("pnl")  # as in the JSON
        for nested in ("greeks", "exercise", "tags", "pnl"):
            columns.pop(nested, None)
        if solved := fields.get("solved"):
            columns |= {"solved": solved["value"], "solved_std_error": solved["std_error"]}
        columns |= greek_columns(self.greeks) | _dotted({"pnl": self.pnl or {}, "tags": self.tags})
        if self.exercise:
            columns["exercise"] = self.exercise
        notes = {"warnings": columns.pop("warnings"), "message": columns.pop("message", "")}
        super().__init__(columns | notes)


class VarLevel(Record):
    """Losses are positive."""

    confidence: float
    var: float
    var_std_error: float
    es: float  # the expected shortfall
    es_std_error: float
    scenario: str  # whose loss is the VaR


class ValueAtRisk(Record):
    """Of the whole book. It has levels and changes only if its status is "ok"."""

    status: Literal["ok", "error"]
    levels: Sequence[VarLevel] = ()
    scenarios: Sequence[str] = ()
    changes: Sequence[float] = ()  # one for each of those
    changes_std_error: Sequence[float] = ()
    warnings: list[str]
    message: str = ""  # why the status is "error"

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__({**fields, "levels": tuple(map(VarLevel, fields.get("levels", ())))})


class Total(Record):
    """The sum of the rows of one scenario, over the book or over the trades with one value of a tag."""

    tag: str  # empty for the whole book
    tag_value: str
    scenario: str
    status: Literal["ok", "incomplete"]
    value: float
    std_error: float  # an upper bound, as are those of its Greeks
    trades: int
    failed: int  # of those, which every sum lacks
    lacking_greeks: int = 0
    lacking_pnl: int = 0
    change: float | None = None
    change_std_error: float | None = None
    paid: float | None = None

    def __init__(self, fields: Mapping[str, Any]) -> None:
        columns = dict(fields)
        self.greeks = tuple(map(Greek, columns.pop("greeks")))
        self.pnl: dict[str, Any] | None = columns.pop("pnl", None)
        self.var = tuple(map(VarLevel, columns.pop("var", ())))
        columns |= greek_columns(self.greeks) | _dotted({"pnl": self.pnl or {}})
        for level in self.var:
            for name in ("var", "es"):
                column = level_column(name, level.confidence)
                columns |= {column: level[name], f"{column}_std_error": level[f"{name}_std_error"]}
        super().__init__(columns)


def level_column(name: str, confidence: float) -> str:
    return f"{name}[{100 * confidence:.8g}%]"


def greek_columns(greeks: Iterable[Greek]) -> dict[str, float]:
    columns: dict[str, float] = {}
    for greek in greeks:
        columns |= {greek.column: greek.value, f"{greek.column}_std_error": greek.std_error}
    return columns


def _dotted(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        flat |= _dotted(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat
