"""What fitting a job's assets to their quotes gives."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from lockstep._record import Record
from lockstep._rows import Run


class Quote(Record):
    """A row of an asset's quotes, or a cell of its surface. An FX row gives one for each of its strikes."""

    row: int  # from 0
    expiry: float | str  # as the job gives it
    strike: float | None = None
    option: str | None = None
    pillar: str | None = None  # of an FX smile, like "25 put"
    dropped: str | None = None  # the reason, if it was; it then has no vols
    market_vol: float | None = None
    model_vol: float | None = None
    bid_vol: float | None = None
    ask_vol: float | None = None
    stale: bool = False  # far off the line of its neighbours, and so given no weight
    arbitrage: float = 0  # by how much its vol would have to move to have none


class Forward(Record):
    """An asset's forward at one quoted expiry."""

    expiry: float | str
    time: float
    forward: float


class Fit(Record):
    """One asset's. `quotes` and `forwards` each go into `pandas.DataFrame`. Errors are in vol, so 0.01 is a point."""

    parameters: dict[str, Any]  # in the shape of a job's model
    fitted: list[str]  # the keys of those that were
    rms_error: float
    max_error: float
    inside_spread: float | None  # the share of the quotes with a bid and an ask that are out of the money
    forwards: list[Forward]
    quotes: list[Quote]
    ignored_columns: list[str]
    warnings: list[str]

    def __init__(self, fields: Mapping[str, Any]) -> None:
        nested = {"forwards": list(map(Forward, fields["forwards"])), "quotes": list(map(Quote, fields["quotes"]))}
        super().__init__({**fields, **nested})


class Calibration(Mapping[str, Fit]):
    """The fits, by the name of their asset. Printing shows the tables."""

    def __init__(self, json_text: str, table: str) -> None:
        whole = json.loads(json_text)
        self.assets = {name: Fit(fields) for name, fields in whole["assets"].items()}
        self.rate_vols: dict[str, dict[str, float]] = whole.get("rate_vols", {})  # by currency, then expiry
        self.digest: str = whole["digest"]
        self.run = Run(whole["run"])
        self._json, self._table = json_text, table

    def to_json(self) -> str:
        """What the command writes with --format json."""
        return self._json

    def __getitem__(self, name: str) -> Fit:
        return self.assets[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.assets)

    def __len__(self) -> int:
        return len(self.assets)

    def __str__(self) -> str:
        return self._table.rstrip("\n")

    def __repr__(self) -> str:
        return f"<lockstep.Calibration: {len(self)} asset{'' if len(self) == 1 else 's'}, digest {self.digest}>"
