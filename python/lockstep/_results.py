"""What pricing a job gives."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, get_args, overload

from lockstep import _native
from lockstep._errors import Fault
from lockstep._exposure import NettingSet
from lockstep._rows import Row, Run, Total, ValueAtRisk

if TYPE_CHECKING:
    import pandas

_CSV_FORMS = {"wide": "csv", "long": "long_csv", "totals": "totals_csv", "profiles": "profiles_csv"}
_Frame = Literal["rows", "greeks", "totals", "netting_sets", "profiles"]


class Results(Sequence[Row]):
    """The rows, in the job's order. Index them by position, by id, or by id and scenario. Printing shows the table.

    A row, a total or a text is made when it is first asked for.
    """

    def __init__(self, priced: _native.Results) -> None:
        self._priced = priced
        self._rows: list[Row | None] = [None] * priced.size()
        self._texts: dict[str, str] = {}
        self.digest, currency, run, var = priced.summary()
        self.reporting_currency: str | None = currency or None
        self.numerics: int = _native.numerics_version
        self.run = Run(json.loads(run))
        self.var = ValueAtRisk(json.loads(var)) if var else None

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        return tuple(self)

    @cached_property
    def totals(self) -> tuple[Total, ...]:
        """The book's, and then those of each value of a tag. Each has its base first, and then its scenarios."""
        return tuple(Total(json.loads(text)) for text in self._priced.totals())

    @cached_property
    def netting_sets(self) -> dict[str, NettingSet]:
        """By id, in the job's order."""
        sets = (NettingSet(json.loads(text), faults) for text, faults in self._priced.netting_sets())
        return {netting_set.id: netting_set for netting_set in sets}

    @cached_property
    def faults(self) -> tuple[Fault, ...]:
        """Those of all rows and netting sets that have failed or, where VaR leaves rows out, of the first few."""
        return tuple(self._priced.faults())

    def to_pandas(self, what: _Frame = "rows") -> "pandas.DataFrame":
        """A line for each row, Greek, total, netting set, or date of a set. `DataFrame(results)` has the rows."""
        import pandas

        if what not in get_args(_Frame):
            raise ValueError(f'expected "rows", "greeks", "totals", "netting_sets" or "profiles", not {what!r}')
        if what == "netting_sets":
            return pandas.DataFrame(list(self.netting_sets.values()))
        if what == "profiles":
            sets = self.netting_sets.values()
            return pandas.DataFrame([{"netting_set": own.id} | point for own in sets for point in own.profile])
        if what != "greeks":
            return pandas.DataFrame(list(self if what == "rows" else self.totals))
        tags = sorted({tag for row in self for tag in row.tags})
        lines = [
            (row.id, row.scenario, g.name, g.input, g.value, g.std_error, g.unit, *map(row.tags.get, tags))
            for row in self
            for g in row.greeks
        ]
        columns = ["id", "scenario", "name", "input", "value", "std_error", "unit", *(f"tags.{tag}" for tag in tags)]
        return pandas.DataFrame(lines, columns=columns)

    def to_json(self) -> str:
        """What the command writes with --format json."""
        return self._text("json")

    def to_csv(self, form: Literal["wide", "long", "totals", "profiles"] = "wide") -> str:
        """What the command writes with --format csv, long, totals or profiles."""
        if form not in _CSV_FORMS:
            raise ValueError(f'expected "wide", "long", "totals" or "profiles", not {form!r}')
        return self._text(_CSV_FORMS[form])

    def to_table(self, *, all: bool = False) -> str:
        """What the command prints, with or without --all."""
        return self._text("full_table" if all else "table")

    @overload
    def __getitem__(self, key: int | str | tuple[str, str]) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> tuple[Row, ...]: ...
    def __getitem__(self, key: int | str | tuple[str, str] | slice) -> Row | tuple[Row, ...]:
        if isinstance(key, slice):
            return tuple(map(self._row, range(len(self))[key]))
        if isinstance(key, str):
            key = key, "base"
        return self._row(self._positions[key] if isinstance(key, tuple) else range(len(self))[key])

    def __contains__(self, key: object) -> bool:
        if isinstance(key, str | tuple):
            return ((key, "base") if isinstance(key, str) else key) in self._positions
        return key in self.rows

    def __iter__(self) -> Iterator[Row]:
        return map(self._row, range(len(self)))

    def __len__(self) -> int:
        return len(self._rows)

    def __str__(self) -> str:
        return self.to_table().rstrip("\n")

    def __repr__(self) -> str:
        return f"<lockstep.Results: {len(self)} row{'' if len(self) == 1 else 's'}, digest {self.digest}>"

    def __getstate__(self) -> dict[str, Any]:
        made = {name: getattr(self, name) for name in ("rows", "totals", "netting_sets", "faults", "_positions")}
        texts = {name: self._text(name) for name in ("json", "table", "full_table", *_CSV_FORMS.values())}
        state = vars(self) | made | {"_texts": texts}
        state.pop("_priced", None)
        return state

    def _row(self, index: int) -> Row:
        row = self._rows[index]
        if row is None:
            text, faults = self._priced.row(index)
            row = self._rows[index] = Row(json.loads(text), faults)
        return row

    def _text(self, name: str) -> str:
        if name not in self._texts:
            self._texts[name] = getattr(self._priced, name)()
        return self._texts[name]

    @cached_property
    def _positions(self) -> dict[tuple[str, str], int]:
        return {name: index for index, name in enumerate(self._priced.row_names())}


@dataclass(frozen=True)
class Report:
    """Results, and one HTML page that shows them. A notebook draws it."""

    results: Results
    html: str = field(repr=False)

    def save(self, file: str | PathLike[str]) -> None:
        """Writes the page, whole or not at all."""
        _native.save(file, self.html)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        return (
            f'<iframe srcdoc="{escape(self.html)}" sandbox="allow-scripts allow-downloads" title="Lockstep report" '
            'style="width: 100%; height: 900px; border: 0"></iframe>'
        )
