"""Numbers as bins, as MLlib's trees see them.

The native learners compare in float32. Given bins, they never see a real value, so their splits map back to float64
thresholds exactly.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparksweep.fitted.values import Array

_SAMPLE = 50_000
_WORTH_MERGING = 2_000


@dataclass(frozen=True, eq=False)
class Binned:
    cuts: list[Array]  # bin b of a column holds the values above cut b - 1, up to cut b
    x: Array
    y: Array

    def thresholds(self, feature: Array, last_left_bin: Array) -> Array:
        """The real threshold of each node; 0 in a leaf, whose feature is negative."""
        starts = np.cumsum([1, *map(len, self.cuts)])
        return np.concatenate([[0], *self.cuts])[np.where(feature >= 0, starts[feature.clip(0)] + last_left_bin, 0)]

    @cached_property
    def merged(self) -> tuple[Array, Array, Array]:
        """Rows that are equal after binning, once each, with their number. A long, narrow table shrinks a lot."""
        import pandas as pd

        sizes = [int(self.y.max()) + 1, *(len(cuts) + 1 for cuts in self.cuts)]
        if len(self.y) < _WORTH_MERGING or np.log2(sizes).sum() > 62:
            return self.x, self.y, np.ones(len(self.y))
        keys = self.y.astype(np.int64)
        for size, column in zip(sizes[1:], self.x.T, strict=True):
            keys *= size
            keys += column
        groups, distinct = pd.factorize(keys)
        example = np.empty(len(distinct), np.intp)
        example[groups] = np.arange(len(groups))
        return np.asfortranarray(self.x[example]), self.y[example], np.bincount(groups).astype(float)


def binned(x: Array, y: Array, levels: tuple[int, ...], max_bins: int) -> Binned:
    sample = x[:: max(len(x) // _SAMPLE, 1)]
    cuts = [
        np.arange(size - 1) + 0.5 if size else _cuts(some, column, max_bins)
        for size, some, column in zip(levels, sample.T, x.T, strict=True)
    ]
    return Binned(cuts, to_bins(x, cuts), y)


def to_bins(x: Array, cuts: list[Array]) -> Array:
    bins = np.zeros(x.shape, np.uint8 if max(map(len, cuts)) < 256 else np.uint16, order="F")
    for out, column, marks in zip(bins.T, x.T, cuts, strict=True):
        if len(marks) > 40 or len(column) < 2_000:
            out[:] = marks.searchsorted(column)
            continue
        for mark in marks:  # a few vectorised comparisons beat a binary search for each value
            out += (column > mark).view(np.uint8)
    return bins


def _cuts(some: Array, column: Array, max_bins: int) -> Array:
    """Midpoints between neighbouring values: all of them, or those that give bins of about equal size."""
    distinct, counts = np.unique(some, return_counts=True)
    if len(distinct) == 1:  # the sample may have missed a rare value
        distinct, counts = np.unique(column, return_counts=True)
    middles = distinct[:-1] / 2 + distinct[1:] / 2
    middles = np.where(middles < distinct[1:], middles, distinct[:-1])
    if len(distinct) <= max_bins:
        return middles
    # A value that fills many bins by itself, as 0 often does, takes only one.
    below = np.cumsum(np.minimum(counts, counts.sum() / max_bins))
    return np.unique(
        middles[below.searchsorted(below[-1] * np.arange(1, max_bins) / max_bins).clip(max=len(middles) - 1)]
    )
