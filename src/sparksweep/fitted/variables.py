"""Views of a column that need no learning: its value, a part of a date, a piece of a code."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from . import cells
from .inputs import Input
from .values import Array, BadCell, Text, Values

DAY = 86400
DIGITS = "^[0-9]{1,15}$"


def _since_1970(seconds: Array, unit: str) -> Array:
    return seconds.astype("datetime64[s]").astype(f"datetime64[{unit}]")


DATE_PARTS: dict[str, Callable[[Array], Array]] = {
    "days": lambda seconds: seconds // DAY,
    "month": lambda seconds: _since_1970(seconds, "M").astype(np.int64) % 12 + 1,
    "day": lambda seconds: (_since_1970(seconds, "D") - _since_1970(seconds, "M")).astype(np.int64) + 1,
    "weekday": lambda seconds: (seconds // DAY + 3) % 7,
    "hour": lambda seconds: seconds % DAY // 3600,
}


@dataclass(frozen=True)
class Variable:
    source: str
    match: str | None = None  # how levels are compared; None for a number
    date_part: str = ""
    separator: str = ""
    piece: int = 0  # counted from 1, when there is a separator
    codes: tuple[str, ...] = ()  # declared levels: any other is an error

    @property
    def name(self) -> str:
        part = self.date_part or (f"part {self.piece}" if self.separator else "")
        return f"{self.source} ({part})" if part else self.source

    @property
    def outside_codes(self) -> str:
        return f"is not one of the declared codes ({', '.join(self.codes)})"

    def view(self, values: Values) -> Values:
        if self.date_part and isinstance(values, np.ndarray):
            known = ~np.isnan(values)
            values = np.where(known, DATE_PARTS[self.date_part](np.where(known, values, 0).astype(np.int64)), np.nan)
        if self.separator and isinstance(values, Text):
            values = values.map(self._piece)
            if self.match is None:
                return values.lookup({v: float(v) for v in values.levels if re.match(DIGITS, v)}, np.nan, np.nan)
        return values if self.match is None else self._levels(values, self.match)

    def _piece(self, written: str) -> str | None:
        pieces = written.split(self.separator)
        return pieces[self.piece - 1] or None if self.piece <= len(pieces) else None

    def _levels(self, values: Values, match: str) -> Text:
        if isinstance(values, np.ndarray):
            distinct, where = np.unique(values, return_inverse=True)
            values = Input(self.source, "text").read(distinct.tolist())[where]
        assert isinstance(values, Text)
        if self.codes:
            allowed = {cells.level(code, match) for code in self.codes}
            outside = values.lookup({v: cells.level(v, match) not in allowed for v in values.levels}, 0, 0)
            if outside.any():
                row = int(np.argmax(outside))
                raise BadCell(self.source, values.levels[values.codes[row]], row, self.outside_codes)
        return values.map(lambda written: cells.level(written, match))


Viewed: TypeAlias = Mapping[Variable, Values]


def numbers(viewed: Viewed, variable: Variable) -> Array:
    values = viewed[variable]
    assert isinstance(values, np.ndarray)
    return values


def levels(viewed: Viewed, variable: Variable) -> Text:
    values = viewed[variable]
    assert isinstance(values, Text)
    return values
