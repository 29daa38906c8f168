"""The column to predict, and its classes."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from sparksweep.config.settings import Train
from sparksweep.errors import UserError, listed
from sparksweep.fitted import cells
from sparksweep.fitted.inputs import Cells, Input
from sparksweep.fitted.model import Label
from sparksweep.fitted.values import Array, BadCell, Text
from sparksweep.fitted.variables import Variable
from sparksweep.table import kinds, limits
from sparksweep.table.conventions import explained

UNLABELLED, UNKNOWN = -1, -2


def learn(name: str, column: pa.ChunkedArray, settings: Train) -> Label:
    inferred, _ = kinds.infer(name, column, settings.data.missing)
    if inferred is None:
        raise UserError(f"The label {name!r} has the type {column.type}. Choose a column of text or numbers.")
    reader = Input(name, "text", inferred.missing)
    written = reader.read(column)
    assert isinstance(written, Text)
    codes = settings.features.codes.get(name, ())
    match = kinds.match_of([*written.levels[:10_000], *codes])
    try:
        Variable(name, match, codes=codes).view(written)
    except BadCell as error:
        raise explained(error, error.row, training=True) from None
    classes = _sorted(kinds.usual_spellings(written, match).values())
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no values"
        raise UserError(f"The label {name!r} has {found}. A classifier needs two or more: check data.label.")
    y = indices(Label(reader, match, classes, 0), column)
    counts = np.bincount(y[y >= 0])
    if inferred.kind != "text" and name not in settings.data.categorical and _is_measurement(classes, counts):
        raise UserError(
            f"The label {name!r} looks like a measurement: it has {len(classes):,} different values, from {classes[0]} "
            f"to {classes[-1]}. sparksweep predicts classes. Bin it, or put it in data.categorical to use these."
        )
    if len(classes) > limits.CLASSES or counts.max() == 1:
        raise UserError(
            f"The label {name!r} has {len(classes):,} different values in {counts.sum():,} rows. Classes must repeat, "
            f"and the limit is {limits.CLASSES}. Check data.label, or merge rare classes."
        )
    return Label(reader, match, classes, _positive(classes, counts, match, settings.data.positive))


def indices(label: Label, column: Cells) -> Array:
    """Each row's class, or UNLABELLED, or UNKNOWN for a class that the model does not have."""
    levels = Variable(label.column.name, label.match).view(label.column.read(column))
    assert isinstance(levels, Text)
    known = {cells.level(name, label.match): index for index, name in enumerate(label.classes)}
    return levels.lookup(known, UNKNOWN, UNLABELLED).astype(np.int32)


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    names = sorted(names)
    for mark in ".,":
        if all(cells.is_number(name, mark) for name in names):
            return tuple(sorted(names, key=lambda name: cells.number(name, mark)))
    return tuple(names)


def _is_measurement(classes: tuple[str, ...], counts: Array) -> bool:
    keys = [cells.level(name, "number") for name in classes]
    if not all(key.lstrip("-").isdigit() for key in keys):
        return len(classes) > 12
    numbered = keys[0] in ("0", "1") and int(keys[-1]) - int(keys[0]) == len(keys) - 1
    return len(classes) > 20 and not (numbered and len(classes) <= 50 and counts.max() <= 10 * counts.min())


def _positive(classes: tuple[str, ...], counts: Array, match: str, asked: str | None) -> int:
    if asked is None:
        return int(counts[1] <= counts[0])
    if len(classes) > 2:
        raise UserError(f"data.positive is for two classes, and the label has {len(classes)}. Leave it out.")
    keys = [cells.level(name, match) for name in classes]
    for spelling in (asked, f"'{asked}'"):  # the command line takes apostrophes as quotes
        if cells.level(spelling, match) in keys:
            return keys.index(cells.level(spelling, match))
    raise UserError(f"data.positive={asked} is not a class. Choose from: {listed(classes)}.")
