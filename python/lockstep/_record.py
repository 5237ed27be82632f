"""The objects of the engine's JSON, as Python's."""

import datetime
from collections.abc import Mapping
from typing import Any


class Record(dict[str, Any]):
    """Fields that are attributes, for people and type checkers, and a dict's items, for pandas.

    A subclass declares the fields' types, and a default for each that the JSON may leave out.
    """

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__(fields)
        if isinstance(self.get("date"), str):
            self["date"] = datetime.date.fromisoformat(self["date"])
        vars(self).update(self)
