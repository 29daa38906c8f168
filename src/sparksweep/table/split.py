"""Deal the rows into a test part and folds, by what they hold and the seed."""

import numpy as np

from sparksweep.config.settings import Split
from sparksweep.errors import UserError, counted
from sparksweep.fitted.values import Array, Values, gaps
from sparksweep.table import hashing
from sparksweep.table.rows import INNER_FOLDS, TEST


def shuffled(keys: Array, seed: int) -> Array:
    """An order of the rows that does not depend on the order they came in. Equal rows scatter like any others."""
    order = np.argsort(keys)
    ranked, positions = keys[order], np.arange(len(keys))
    first = np.maximum.accumulate(np.where(np.r_[True, ranked[1:] != ranked[:-1]], positions, 0))
    return np.asarray(order[np.argsort(hashing.mixed(hashing.mixed(ranked, positions - first), seed))])


def deal(y: Array, groups: Values | None, split: Split) -> tuple[Array, Array]:
    """Each shuffled row's part and inner fold. Classes are spread evenly, and a group stays together."""
    unit, label, size = _units(y, groups, split.seed)
    part, dealt = np.empty(len(label), np.int8), 0
    for index in np.unique(label):
        members = np.flatnonzero(label == index)
        middles = np.cumsum(size[members]) - size[members] / 2
        tested = min(int(np.searchsorted(middles, split.test * size[members].sum())), len(members) - 1)
        part[members[:tested]] = TEST
        rest = members[tested:][np.argsort(-size[members[tested:]], kind="stable")]
        part[rest] = (dealt + np.arange(len(rest))) % split.folds
        dealt += len(rest)
    noun = "row" if groups is None else "group"
    if dealt < split.folds:
        raise UserError(f"{counted(dealt, 'training ' + noun)} cannot fill {split.folds} folds. Lower split.folds.")
    if split.test and TEST not in part:
        raise UserError(f"split.test={split.test} holds out no {noun} of this small table. Raise it, or set it to 0.")
    return part[unit], (unit % INNER_FOLDS).astype(np.int8)


def _units(y: Array, groups: Values | None, seed: int) -> tuple[Array, Array, Array]:
    """What is dealt: each row's unit, and each unit's commonest class and size. A row without a group is its own."""
    if groups is None:
        return np.arange(len(y)), y, np.ones(len(y), int)
    keys = hashing.mixed(hashing.of_rows([groups]), np.where(gaps(groups), np.arange(len(y)), 0) + seed)
    _, unit, size = np.unique(keys, return_inverse=True, return_counts=True)
    classes = int(y.max()) + 1
    pairs, counts = np.unique(unit * classes + y, return_counts=True)
    label = np.empty(len(size), int)
    rising = pairs[np.argsort(counts, kind="stable")]
    label[rising // classes] = rising % classes
    return unit, label, size
