"""The results of a job's exposure."""

import datetime
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from lockstep._errors import Fault
from lockstep._record import Record
from lockstep._rows import Greek, greek_columns, level_column


class ExposurePoint(Record):
    """A netting set on one date, after collateral. As a dict it has two columns for each PFE, like pfe[95%]."""

    time: float
    date: datetime.date | None = None
    ee: float
    ee_std_error: float
    ene: float
    ene_std_error: float
    discounted_ee: float
    discounted_ee_std_error: float
    discounted_ene: float
    discounted_ene_std_error: float

    def __init__(self, fields: Mapping[str, Any], quantiles: Sequence[float]) -> None:
        columns = dict(fields)
        self.pfe: list[float] = columns.pop("pfe")  # at each of the set's quantiles
        self.pfe_std_error: list[float] = columns.pop("pfe_std_error")
        for quantile, pfe, error in zip(quantiles, self.pfe, self.pfe_std_error, strict=True):
            column = level_column("pfe", quantile)
            columns |= {column: pfe, f"{column}_std_error": error}
        super().__init__(columns)


class NettedTrade(Record):
    """A trade's share of its set's CVA."""

    id: str
    cva: float
    cva_std_error: float
    fit: Mapping[str, float] | None = None  # the error, share and time of its regression, unless formulas value it


class NettingSet(Record):
    """Its figures are NaN if its status is "error". As a dict it has two columns for each Greek of its CVA."""

    id: str
    status: Literal["ok", "error"]
    value: float = math.nan
    std_error: float = math.nan
    paths: int = 0
    cva: float = math.nan
    cva_std_error: float = math.nan
    dva: float = math.nan
    dva_std_error: float = math.nan
    eepe: float = math.nan
    eepe_std_error: float = math.nan
    warnings: list[str]
    message: str = ""  # why the status is "error"

    def __init__(self, fields: Mapping[str, Any], faults: Sequence[Fault] = ()) -> None:
        columns = dict(fields)
        self.quantiles: list[float] = columns.pop("quantiles", [])
        self.profile = tuple(ExposurePoint(point, self.quantiles) for point in columns.pop("profile"))
        self.greeks = tuple(map(Greek, columns.pop("greeks")))
        self.trades = tuple(map(NettedTrade, columns.pop("trades")))
        self.faults = tuple(faults)
        super().__init__(columns | greek_columns(self.greeks))
