"""How well one column predicts the label on its own, out of fold."""

import numpy as np

from sparksweep.fitted.values import Array, Text, Values
from sparksweep.table.columns import Column

ROWS = 20_000
_FOLDS = 5


def check(column: Column, values: Values, y: Array, kept: bool) -> None:
    """The rows come shuffled. Marks the column as a fault if it gives the label away, or remarks that it is strong."""
    y = y[:ROWS]
    guessing = len(y) - np.bincount(y).max()
    if not guessing:
        return
    errors = _errors(values[: len(y)], y)
    finding = f"alone it gets {1 - errors / len(y):.1%} of rows right"
    if errors <= 0.005 * len(y) and errors <= 0.05 * guessing and not kept:
        column.fault = (
            f"Column {column.name!r} gives the label away: {finding}. Leave it out with data.drop=[{column.name}], "
            f"or use data.keep=[{column.name}] if it is really known before the label is."
        )
    elif errors <= 0.25 * guessing:
        column.remarks.append(f"strong: {finding}")


def _errors(values: Values, y: Array) -> int:
    """Predict each row by the commonest class of its value in the other folds; for a new number, of the nearest one."""
    ordered = not isinstance(values, Text)
    distinct, where = np.unique(values.codes if isinstance(values, Text) else values, return_inverse=True)
    classes, fold = int(y.max()) + 1, np.arange(len(y)) % _FOLDS
    cell, size = where * classes + y, len(distinct) * classes
    total, errors = np.bincount(cell, minlength=size), 0
    for held_out in (fold == index for index in range(_FOLDS)):
        counts = (total - np.bincount(cell[held_out], minlength=size)).reshape(-1, classes)
        seen, guess = counts @ np.ones(classes) > 0, counts.argmax(axis=1)
        guess[~seen] = np.bincount(y).argmax()
        if ordered and (known := seen & ~np.isnan(distinct)).any():
            new, marks = ~seen & ~np.isnan(distinct), distinct[known]
            guess[new] = guess[known][np.searchsorted((marks[1:] + marks[:-1]) / 2, distinct[new])]
        errors += int(np.count_nonzero(guess[where[held_out]] != y[held_out]))
    return errors
