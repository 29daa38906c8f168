"""Columns in memory: floats with NaN for a gap, or text held once for each distinct value."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class BadInput(ValueError):
    """Rows that cannot be scored. The message names the column."""


class BadCell(BadInput):
    def __init__(self, column: str, value: object, row: int, problem: str) -> None:
        super().__init__(column, value, row, problem)
        self.column, self.value, self.row, self.problem = column, value, row, problem

    def __str__(self) -> str:
        return f"Column {self.column!r}, row {self.row + 1}: {str(self.value)[:80]!r} {self.problem}."


@dataclass(frozen=True)
class Text:
    """Row i holds `levels[codes[i]]`. A gap has the code -1, so a list with one extra entry maps gaps as well."""

    codes: Array
    levels: Sequence[str]

    @staticmethod
    def of(cells: Iterable[str | None]) -> "Text":
        seen: dict[str, int] = {}
        codes = [-1 if cell is None else seen.setdefault(cell, len(seen)) for cell in cells]
        return Text(np.array(codes, np.int32), list(seen))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Array | slice) -> "Text":
        return Text(self.codes[rows], self.levels)

    def map(self, change: Callable[[str], str | None]) -> "Text":
        return Text.of([*map(change, self.levels), None])[self.codes]

    def lookup(self, table: Mapping[str, float], other: float, gap: float) -> Array:
        return np.array([*(table.get(level, other) for level in self.levels), gap])[self.codes]

    def counts(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]


Values: TypeAlias = Array | Text


def gaps(values: Values) -> Array:
    found: Array = values.codes < 0 if isinstance(values, Text) else np.isnan(values)
    return found


def to_arrow(values: Values) -> pa.Array:
    if isinstance(values, Text):
        return pa.array([*values.levels, None], pa.string()).take(values.codes % (len(values.levels) + 1))
    return pa.array(values, from_pandas=True)


def joined(columns: Sequence[Text]) -> Text:
    """One key for each combination of levels; a gap in any column gives no key."""
    key = columns[0]
    for column in columns[1:]:
        width = len(column.levels) + 1
        pairs = np.where(gaps(key) | gaps(column), -1, key.codes.astype(np.int64) * width + column.codes)
        distinct, where = np.unique(pairs, return_inverse=True)
        names = (None if p < 0 else f"{key.levels[p // width]}\x1f{column.levels[p % width]}" for p in distinct)
        key = Text.of(names)[where]
    return key
