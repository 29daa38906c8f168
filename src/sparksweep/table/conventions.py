"""Settle what a file means by 1,234 and by 01/02/2024, from the cells that can mean only one thing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from sparksweep.config.settings import Reading
from sparksweep.errors import UserError
from sparksweep.fitted import cells
from sparksweep.fitted.inputs import Input
from sparksweep.fitted.values import BadCell

T = TypeVar("T")
_LOOKED_AT = 500


class Conventions:
    """`known` says that the inputs come from a model, whose conventions hold unless this file shows others."""

    def __init__(self, inputs: Sequence[Input], table: pa.Table, reading: Reading, separator: str, known: bool) -> None:
        self._reading, self._separator, self._known = reading, separator, known
        texts = {c: table[c.name] for c in inputs if c.kind != "text" and table[c.name].type == pa.large_string()}
        numbers = {c.name: column for c, column in texts.items() if c.kind == "number"}
        in_doubt = separator == ";" or any(c.decimal == "," for c in texts)
        in_doubt = in_doubt or any(pc.any(pc.match_substring(column, ",")).as_py() for column in numbers.values())
        self._marked = {name: _matching(column, "[.,]") for name, column in numbers.items() if in_doubt}
        self._marks = {name: {m for cell in found if (m := _only_mark(cell))} for name, found in self._marked.items()}
        self._orders = {c.name: _orders(column) for c, column in texts.items() if c.kind == "date"}

    def settle(self, column: Input) -> Input:
        if column.kind == "date":
            shown = _unanimous(self._orders.get(column.name, set()), self._orders)
            day_first = self._reading.dates == "dmy" if self._reading.dates else shown
            return column if day_first is None else replace(column, day_first=day_first)
        if column.kind == "number" and (self._reading.decimal or self._marked.get(column.name)):
            shown_mark = _unanimous(self._marks.get(column.name, set()), self._marks)
            return replace(column, decimal=self._reading.decimal or shown_mark or self._usual(column))
        return column

    def _usual(self, column: Input) -> str:
        marked = [cell for cell in self._marked[column.name] if cells.is_number(cell, ".")]
        if len(self._marks[column.name]) > 1:
            examples = [next(cell for cell in self._marked[column.name] if _only_mark(cell) == m) for m in ".,"]
            raise UserError(
                f"Column {column.name!r} mixes decimal points and decimal commas: {examples[0]!r} and {examples[1]!r}. "
                "Write them one way, or set data.decimal."
            )
        if not marked or (self._separator != ";" and not any("," in cell for cell in marked)):
            return column.decimal if self._separator == "\t" else "."
        if self._known and (column.decimal == ",") == (self._separator == ";"):
            return column.decimal
        raise UserError(
            f"Column {column.name!r} has {marked[0]!r}, which could have a decimal mark or a thousands separator, "
            "and no other cell tells. Set data.decimal=. or data.decimal=, to name the decimal mark."
        )


def explained(error: BadCell, row: int, training: bool) -> UserError:
    """The cell's fault, at its row in the file, with the settings that settle it."""
    if "month first" in error.problem:
        cure = "Set data.dates=dmy or data.dates=mdy."
    elif "declared" in error.problem:
        cure = "Mend the cell, or add the value to features.codes" + ("." if training else " and train again.")
    else:
        cure = "Mend the cell, or add it to data.missing if it means a gap."
        cure += " If the column is a category, list it in data.categorical." if training else ""
    return UserError(f"{BadCell(error.column, error.value, row, error.problem)} {cure}")


def _matching(column: pa.ChunkedArray, pattern: str) -> list[str]:
    found = column.filter(pc.match_substring_regex(column, pattern))[: 100 * _LOOKED_AT].unique()[:_LOOKED_AT]
    return [cell.strip(cells.SPACES) for cell in found.to_pylist()]


def _only_mark(cell: str) -> str | None:
    marks = [mark for mark in ".," if cells.is_number(cell, mark)]
    return marks[0] if len(marks) == 1 else None


def _orders(column: pa.ChunkedArray) -> set[bool]:
    day, month = "(1[3-9]|2[0-9]|3[01])", "[0-9]{1,2}"
    patterns = {True: f"{day}[-/. ]+{month}", False: f"{month}[-/. ]+{day}"}
    return {
        day_first
        for day_first, pattern in patterns.items()
        if pc.any(pc.match_substring_regex(column, rf"^\s*([A-Za-z]+,? )?{pattern}[-/. ]")).as_py()
    }


def _unanimous(own: set[T], by_column: dict[str, set[T]]) -> T | None:
    """What the column itself shows, or else what all the file's columns agree on."""
    shown = own or set[T]().union(*by_column.values())
    return next(iter(shown)) if len(shown) == 1 else None
