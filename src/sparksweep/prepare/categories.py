"""A category's levels as codes, and as their frequency."""

from dataclasses import replace

import numpy as np

from sparksweep.fitted import cells
from sparksweep.fitted.features import Coded, Lookup
from sparksweep.fitted.values import Array, Text
from sparksweep.fitted.variables import Variable
from sparksweep.prepare.fills import MOST_KEYS, by_frequency
from sparksweep.table.limits import MANY_LEVELS, MOST_LEVELS

_RARE = 3  # among many levels, one with fewer rows than this is pooled
_SMOOTHING = 5  # rows' worth of the overall class shares that each level is given


def coded(variable: Variable, column: Text, gap_level: bool, encoding: str) -> Coded:
    """Declared levels in their order, others by frequency; then the pooled rest, and the gap."""
    counts, commonest = column.counts(), by_frequency(column, MOST_LEVELS)
    if variable.codes:
        names = list(dict.fromkeys(cells.level(code, variable.match or "") for code in variable.codes))
        pooled = False
    else:
        kept = [code for rank, code in enumerate(commonest) if rank < MANY_LEVELS or counts[code] >= _RARE]
        names, pooled = [column.levels[code] for code in kept], counts[kept].sum() < counts.sum()
    codes = {name: code for code, name in enumerate(names)}
    size = len(names) + int(pooled)
    if not commonest or (gap_level and counts.sum() < len(column)):
        gap, size = size, size + 1
    else:
        gap = codes[column.levels[commonest[0]]]
    return Coded(variable, codes, gap, len(names) if pooled else gap, size, encoding)


def by_class_shares(feature: Coded, column: Text, y: Array, classes: int) -> Coded:
    """Renumber the levels so that alike ones are neighbours, and one threshold can part them."""
    codes = feature.codes_of(column)
    counts = np.bincount(codes * classes + y, minlength=feature.size * classes).reshape(-1, classes)
    sizes, prior = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / len(y)
    shares = (counts - sizes * prior) / (sizes + _SMOOTHING)
    direction = np.linalg.svd(shares * np.sqrt(sizes), full_matrices=False)[2][0]
    direction = direction.round(9) * np.sign(direction[np.abs(direction).round(9).argmax()])
    rank = np.argsort(np.argsort(shares @ direction, kind="stable")).tolist()
    renumbered = {name: rank[code] for name, code in feature.codes.items()}
    return replace(feature, codes=renumbered, gap=rank[feature.gap], other=rank[feature.other])


def frequency(variable: Variable, column: Text) -> Lookup:
    """The logarithm of a level's rows, as a share of that of all rows. One row counts as none: so does a new level."""
    logs = np.log(column.counts().clip(1)) / np.log(len(column) + 1)
    table = {column.levels[code]: float(logs[code]) for code in by_frequency(column, MOST_KEYS) if logs[code]}
    return Lookup(variable, "frequency", table)
