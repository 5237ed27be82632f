"""The paths behind a price: one in full, or many as arrays."""

import datetime
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lockstep._errors import Fault
from lockstep._record import Record


class Step(Record):
    """The end of one step of a path."""

    time: float
    date: datetime.date | None = None  # if the time falls on one
    draws: list[float]  # independent normals: each asset's, then the payoff's own
    prices: list[float]  # of each asset
    level: float | None = None  # of the underlying, if the trade has one
    discounts: Sequence[float] = ()  # from this time to today on this path, in each of the random rates


class CashFlow(Record):
    """A payment on one path, for the trade's whole quantity and in its own currency."""

    time: float
    date: datetime.date | None = None
    amount: float
    discount: float
    present_value: float


class Explanation(Record):
    """One path of one trade. `steps` and `cash_flows` each go into `pandas.DataFrame`. Printing shows the tables."""

    id: str
    path: int
    status: Literal["ok", "expired", "error"]
    value: float = math.nan  # the mean of this over all paths is the price
    control_adjustment: float | None = None  # with a control variate, the price is the mean of value plus this
    weight: float | None = None  # under importance sampling; value includes it, and the cash flows do not
    message: str = ""  # why the status is "error"
    currency: str = ""  # of the cash flows, where the market names one
    reporting_currency: str = ""  # of the value
    fx_rate: float = 1.0  # today's, from the first to the second
    random_rates: Sequence[str] = ()  # the currencies whose rates are simulated
    assets: list[str]
    steps: list[Step]
    cash_flows: list[CashFlow]

    def __init__(self, json_text: str, table: str, faults: Sequence[Fault]) -> None:
        fields = json.loads(json_text)
        fields["steps"] = list(map(Step, fields["steps"]))
        fields["cash_flows"] = list(map(CashFlow, fields["cash_flows"]))
        super().__init__(fields)
        self.faults = tuple(faults)
        self._json, self._table = json_text, table

    def to_json(self) -> str:
        """What the command writes with --format json."""
        return self._json

    def __str__(self) -> str:
        return self._table.rstrip("\n")


@dataclass(frozen=True, eq=False)
class Paths:
    """Many paths of one trade. There are no steps if nothing is left to chance."""

    assets: tuple[str, ...]
    times: NDArray[np.float64]  # [step]: the end of each, in years
    draws: NDArray[np.float64]  # [path, step, draw]
    prices: NDArray[np.float64]  # [path, step, asset]
    levels: NDArray[np.float64] | None  # [path, step], of the underlying; None for a script without one
    values: NDArray[np.float64]  # [path]: discounted payoffs, NaN where undefined
    random_rates: tuple[str, ...]  # the currencies whose rates are simulated
    discounts: NDArray[np.float64]  # [path, step, random rate]: from the step's end to today
