"""What each column is, and whether it will be used."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparksweep.config.settings import Train
from sparksweep.errors import UserError, counted
from sparksweep.fitted.inputs import Input
from sparksweep.fitted.values import Array, BadCell, Text, Values, gaps
from sparksweep.table import identifiers, kinds
from sparksweep.table.conventions import Conventions, explained


@dataclass
class Column:
    name: str
    reader: Input | None  # None if its type cannot be read
    values: Values | None = None
    unfit: str = ""  # why it is no feature, whatever the settings say
    left_out: str = ""
    fault: str = ""  # what stops the job if the column is used
    match: str | None = None  # set for a category
    remarks: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        if self.reader is None:
            return "other"
        return "category" if self.match and self.unfit != identifiers.FREE_TEXT else self.reader.kind

    @property
    def gaps(self) -> int | None:
        return None if self.values is None else int(gaps(self.values).sum())

    @property
    def verdict(self) -> str:
        if self.left_out:
            return f"left out: {self.left_out}"
        return "; ".join([f"stops the job: {self.fault}" if self.fault else "used", *self.remarks])


def profile(raw: pa.Table, rows: Array, separator: str, settings: Train, needed: set[str]) -> list[Column]:
    """Read every column of `raw`, whose rows were `rows` in the file. `needed` are read even if they are left out."""
    data = settings.data
    columns = []
    for name in raw.column_names:
        reader, remark = kinds.infer(name, raw[name], data.missing)
        as_category = name in data.categorical or name in settings.features.codes
        if reader and as_category and (name not in needed or reader.kind == "date"):
            reader, remark = replace(reader, kind="text"), ""
        columns.append(Column(name, reader, remarks=[remark] if remark else []))
    conventions = Conventions([c.reader for c in columns if c.reader], raw, data, separator, known=False)
    for column in columns:
        if column.reader is None:
            column.unfit = f"its type, {raw[column.name].type}, is not a number, text or a date"
        elif column.reader.kind == "text":
            column.unfit = (
                identifiers.among_text(column.name, kinds.sample(raw[column.name]), column.reader.missing) or ""
            )
        decide(column, settings)
        if column.reader and (not column.unfit or not column.left_out or column.name in needed):
            try:
                column.reader = conventions.settle(column.reader)
                examine(column, column.reader.read(raw[column.name]), settings)
                _remark_on_infinities(column, raw[column.name])
            except BadCell as error:
                column.fault = str(explained(error, rows[error.row], training=True))
            except UserError as error:
                column.fault = str(error)
    return columns


def examine(column: Column, values: Values, settings: Train) -> None:
    """Judge a column by its values."""
    column.values = values
    present = values[~gaps(values)]
    if isinstance(present, Text):
        column.match = kinds.match_of([*present.levels[:10_000], *settings.features.codes.get(column.name, ())])
        varies = len(present.levels) > 10 or len(kinds.usual_spellings(present, column.match)) > 1
    else:
        varies = len(present) > 0 and present.min() < present.max()
        if column.name in settings.data.categorical or column.name in settings.features.codes:
            column.match = "number"
        elif varies and column.kind == "number":
            column.unfit = identifiers.among_numbers(column.name, present) or ""
    if not len(present):
        column.unfit = "empty"
    elif not varies and len(present) == len(values):
        column.unfit = "constant"
    elif not varies and not column.match:
        column.remarks.append("one value and gaps, which only fill=indicator or constant tells apart")
    decide(column, settings)


def decide(column: Column, settings: Train) -> None:
    data, features, name = settings.data, settings.features, column.name
    is_derived = name in features.derive or name in features.rates
    asked_for = name in (*data.keep, *data.columns, *data.categorical, *features.codes)
    if name in data.drop:
        column.left_out = "data.drop"
    elif data.columns and name not in (*data.columns, *data.keep) and not is_derived:
        column.left_out = "not in data.columns"
    elif name in (data.id, settings.split.group) and name not in (*data.keep, *data.columns):
        column.left_out = "data.id" if name == data.id else "split.group"
    elif column.reader is None:
        column.left_out = column.unfit
    elif column.unfit in ("empty", "constant"):
        column.left_out = "" if name in data.keep else column.unfit
    elif asked_for or (features.many_levels and column.unfit == identifiers.SPARSE):
        column.left_out = ""
    else:
        column.left_out = column.unfit and f"{column.unfit} (data.keep uses it)"


def _remark_on_infinities(column: Column, raw: pa.ChunkedArray) -> None:
    if column.kind == "number" and column.values is not None and (missing := gaps(column.values)).any():
        written = raw.filter(missing).cast(pa.string())
        if count := np.count_nonzero(pc.match_substring_regex(written, "(?i)inf|∞").fill_null(False)):
            column.remarks.append(f"{counted(int(count), 'infinite value')} taken as missing")
