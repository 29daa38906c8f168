"""The variables that the used columns offer to a model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from sparksweep.config.settings import Train
from sparksweep.fitted.values import Text
from sparksweep.fitted.variables import DATE_PARTS, DIGITS, Variable
from sparksweep.table import kinds
from sparksweep.table.columns import Column
from sparksweep.table.limits import MANY_LEVELS, MOST_LEVELS
from sparksweep.table.rows import Roles


def group_columns(settings: Train) -> list[str]:
    named = (option.settings.get("by") or [] for option in settings.fill)
    return [str(name) for names in named for name in (names if isinstance(names, list) else [names])]


def assign(columns: Sequence[Column], settings: Train) -> Roles:
    features = settings.features
    numbers, categories, many, rated = [], [], [], []
    for column in columns:
        if column.left_out or column.values is None:
            continue
        if column.name in features.rates:
            rated.append(Variable(column.name, column.match or "number"))
            column.remarks.append("as the label's rate in its group")
            continue
        for variable in _variables(column, settings):
            if variable.match is None:
                numbers.append(variable)
                continue
            categories.append(variable)
            levels = variable.view(column.values) if not variable.codes else None
            if isinstance(levels, Text) and features.many_levels and len(levels.levels) > MANY_LEVELS:
                many.append(variable)
            if isinstance(levels, Text) and len(levels.levels) > MOST_LEVELS and not variable.separator:
                column.remarks.append(f"all but its {MOST_LEVELS} most frequent levels are pooled")
    by_name = {column.name: column for column in columns}
    keys = {name: Variable(name, by_name[name].match or "number") for name in group_columns(settings)}
    return Roles(tuple(numbers), tuple(categories), tuple(many), (*rated, *many), keys)


def _variables(column: Column, settings: Train) -> Iterator[Variable]:
    if column.kind == "date" and isinstance(column.values, np.ndarray):
        parts = [Variable(column.name, date_part=part) for part in DATE_PARTS]
        parts = [p for p in parts if p.date_part == "days" or np.nanstd(np.asarray(p.view(column.values))) > 0]
        column.remarks.append(f"as {', '.join(part.date_part for part in parts)}")
        yield from parts
        return
    yield Variable(column.name, column.match, codes=settings.features.codes.get(column.name, ()))
    if settings.features.many_levels and isinstance(column.values, Text) and len(column.values.levels) > MANY_LEVELS:
        yield from _pieces(column, column.values)


def _pieces(column: Column, written: Text) -> Iterator[Variable]:
    """The parts of a code such as B/12/S, if nearly every level has the same number of them."""
    for separator in "/-_.:|":
        split = [level.split(separator) for level in written.levels[:5000]]
        count, levels = Counter(map(len, split)).most_common(1)[0]
        if 2 <= count <= 6 and levels >= 0.95 * len(split):
            column.remarks.append(f"also in {count} parts at {separator!r}")
            for index in range(count):
                pieces = {parts[index] for parts in split if len(parts) == count}
                is_number = len(pieces) > MANY_LEVELS and all(re.match(DIGITS, piece) for piece in pieces)
                if len(pieces) > 1:
                    match = None if is_number else kinds.match_of(pieces)
                    yield Variable(column.name, match, separator=separator, piece=index + 1)
            return
