"""A raw column, and how its cells are read. This is decided at training and never inferred again."""

import math
import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import cells
from .values import Array, BadCell, Text, Values

Cells: TypeAlias = "list[Any] | pa.Array | pa.ChunkedArray"


@dataclass(frozen=True)
class Input:
    name: str
    kind: str  # number, text or date
    missing: tuple[str, ...] = ()
    decimal: str = "."
    day_first: bool | None = None
    utc: bool = False  # the training dates had a time zone

    @cached_property
    def sentinels(self) -> list[float]:
        """Numbers such as -999 that stand for a gap."""
        return [float(word) for word in self.missing if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", word)]

    def read(self, column: Cells) -> Values:
        """Text, or floats (dates as seconds). A cell that does not fit the kind raises BadCell."""
        if isinstance(column, list):
            return self._one_by_one(column, None)
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
            return self._one_by_one(column.to_pylist(), None)
        if (whole := self.at_once(column)) is not None:
            return whole
        encoded = column.dictionary_encode(null_encoding="encode")
        return self._one_by_one(encoded.dictionary.to_pylist(), encoded.indices.to_numpy())

    def at_once(self, column: pa.Array) -> Array | None:
        """The column in one Arrow cast, which plain numbers and ISO dates allow; otherwise None."""
        is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
        if self.kind == "text" or (is_text and self.decimal != "."):
            return None
        if not is_text and pa.types.is_temporal(column.type) != (self.kind == "date"):
            return None
        if is_text:
            column = pc.if_else(pc.is_in(column, pa.array(["", *self.missing], column.type)), None, column)
        try:
            if self.kind == "date":
                column = column.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
            values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        except pa.ArrowException:
            return None
        if self.kind == "date":
            return np.asarray(np.floor(values / 1e6))
        return np.where(np.isinf(values) | np.isin(values, self.sentinels), np.nan, values)

    def _one_by_one(self, distinct: list[Any], where: Array | None) -> Values:
        read: list[Any] = []
        for cell in distinct:
            try:
                read.append(self.cell(cell))
            except ValueError as error:
                row = len(read) if where is None else int(np.argmax(where == len(read)))
                raise BadCell(self.name, cell, row, str(error)) from None
        values = Text.of(read) if self.kind == "text" else np.array(read, float)
        return values if where is None else values[where]

    def cell(self, cell: Any) -> str | float | None:
        if self.kind == "number" and isinstance(cell, int | float | np.number | np.bool_):
            value = float(cell)
        elif (written := cells.text(cell)) is None or written in self.missing:
            return None
        elif self.kind == "text":
            return written
        elif self.kind == "date":
            return cells.seconds(cell) if isinstance(cell, date) else cells.moment(written, self.day_first)
        else:
            value = cells.number(written, self.decimal if isinstance(cell, str) else ".")
        return value if math.isfinite(value) and value not in self.sentinels else None
