"""The label's rate in each group, as its distance from the rate in all groups."""

from dataclasses import dataclass

import numpy as np

from sparksweep.fitted.features import Lookup
from sparksweep.fitted.values import Array, Text
from sparksweep.fitted.variables import Variable, levels
from sparksweep.prepare.fills import MOST_KEYS, by_frequency
from sparksweep.table.rows import INNER_FOLDS, Rows

_MOST_CLASSES = 10


@dataclass(frozen=True, eq=False)
class Rate:
    """Later rows get `feature`. A training row gets the rate among the other inner folds, without its own label."""

    feature: Lookup
    levels: list[str]
    by_inner_fold: Array

    def of_inner_fold(self, fold: int) -> dict[str, float]:
        return dict(zip(self.levels, self.by_inner_fold[fold].tolist(), strict=True))

    def of_training(self, rows: Rows) -> Array:
        positions = {level: index for index, level in enumerate(self.levels)}
        found = levels(rows.viewed, self.feature.variable).lookup(positions, -1, -1)
        return np.asarray(np.pad(self.by_inner_fold, ((0, 0), (0, 1)))[rows.inner, found])


def learn(variable: Variable, rows: Rows) -> list[Rate]:
    column = levels(rows.viewed, variable)
    kept = by_frequency(column, MOST_KEYS)
    names = [column.levels[code] for code in kept]
    sizes = _per_inner_fold(column, rows.inner, np.ones(len(rows)))[:, kept]
    commonest = np.argsort(-np.bincount(rows.y, minlength=rows.classes), kind="stable")[:_MOST_CLASSES]
    rates = []
    for index in [1] if rows.classes == 2 else sorted(commonest.tolist()):
        hits = _per_inner_fold(column, rows.inner, rows.y == index)[:, kept]
        all_hits, all_sizes = hits.sum(axis=0), sizes.sum(axis=0)
        table = dict(zip(names, _shrunk(all_hits, all_sizes).tolist(), strict=True))
        inner = [_shrunk(all_hits - hit, all_sizes - size) for hit, size in zip(hits, sizes, strict=True)]
        meaning = "rate" if rows.classes == 2 else f"rate of class {index}"
        rates.append(Rate(Lookup(variable, meaning, table), names, np.array(inner)))
    return rates


def _per_inner_fold(column: Text, inner: Array, weights: Array) -> Array:
    width = len(column.levels) + 1
    sums = np.bincount(inner.astype(np.int64) * width + column.codes + 1, weights, INNER_FOLDS * width)
    return sums.reshape(INNER_FOLDS, width)[:, 1:]


def _shrunk(hits: Array, sizes: Array) -> Array:
    """Empirical Bayes: the less alike the rows of a group are, the more of them it takes to move its rate."""
    prior = hits.sum() / max(sizes.sum(), 1)
    excess, variance = hits - sizes * prior, prior * (1 - prior)
    own_squares = hits * (1 - prior) ** 2 + (sizes - hits) * prior**2
    # Each group counts by its rows, not by its pairs of rows, or the largest would decide alone.
    covariance = ((excess**2 - own_squares) / (sizes - 1).clip(1)).sum() / max(sizes[sizes > 1].sum(), 1)
    alike = np.clip(covariance / variance, 0.01, 0.5) if variance else 0.5
    return np.asarray(excess / (sizes + 1 / alike - 1))
