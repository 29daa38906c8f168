"""What was learnt about each variable, and how it becomes columns of the matrix that a learner sees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TypeAlias

import numpy as np

from .values import Array, Text, gaps, joined
from .variables import Variable, Viewed, levels, numbers


@dataclass(frozen=True)
class Filled:
    """A number, filled and scaled. Between each pair of knots, one more column climbs from 0 to 1."""

    variable: Variable
    fill: float
    by: tuple[Variable, ...] = ()
    group_fills: Mapping[str, float] = field(default_factory=dict)
    offset: float = 0.0
    factor: float = 1.0
    knots: tuple[float, ...] = ()

    @property
    def width(self) -> int:
        return max(len(self.knots), 1)

    def filled(self, viewed: Viewed) -> Array:
        values = numbers(viewed, self.variable)
        missing = np.isnan(values)
        if not missing.any():
            return values
        if not self.by:
            return np.where(missing, self.fill, values)
        groups = joined([levels(viewed, variable) for variable in self.by])
        return np.where(missing, groups.lookup(self.group_fills, self.fill, self.fill), values)

    def write(self, viewed: Viewed, out: Array) -> None:
        values = self.filled(viewed)
        out[0] = (values - self.offset) * self.factor
        if self.knots:
            knots = np.array(self.knots)[:, None]
            out[1:] = ((values - knots[:-1]) / (knots[1:] - knots[:-1])).clip(0, 1)


@dataclass(frozen=True)
class WasMissing:
    variable: Variable
    width = 1

    def write(self, viewed: Viewed, out: Array) -> None:
        out[0] = gaps(viewed[self.variable])


@dataclass(frozen=True)
class Coded:
    """A category as a code below `size`: nominal for trees, one-hot, or a scaled number."""

    variable: Variable
    codes: Mapping[str, int]
    gap: int
    other: int  # rare and unseen levels
    size: int
    encoding: str
    offset: float = 0.0
    factor: float = 1.0

    @property
    def width(self) -> int:
        return self.size if self.encoding == "one_hot" else 1

    def codes_of(self, column: Text) -> Array:
        return column.lookup(self.codes, self.other, self.gap)

    def write(self, viewed: Viewed, out: Array) -> None:
        codes = self.codes_of(levels(viewed, self.variable))
        if self.encoding == "one_hot":
            out[:] = codes == np.arange(self.size)[:, None]
        else:
            out[0] = (codes - self.offset) * self.factor


@dataclass(frozen=True)
class Lookup:
    """A number for each level, such as its frequency or its label rate; 0 for any other."""

    variable: Variable
    meaning: str
    table: Mapping[str, float]
    width = 1

    def write(self, viewed: Viewed, out: Array) -> None:
        out[0] = levels(viewed, self.variable).lookup(self.table, 0.0, 0.0)


Feature: TypeAlias = Filled | WasMissing | Coded | Lookup


def spans(features: Sequence[Feature]) -> list[slice]:
    ends = accumulate(feature.width for feature in features)
    return [slice(end - feature.width, end) for feature, end in zip(features, ends, strict=True)]


def needs(features: Sequence[Feature]) -> list[Variable]:
    return list(dict.fromkeys(v for f in features for v in (f.variable, *(f.by if isinstance(f, Filled) else ()))))


def matrix(features: Sequence[Feature], viewed: Viewed) -> Array:
    """A row for each row, stored column by column."""
    columns = np.empty((sum(feature.width for feature in features), len(viewed[features[0].variable])))
    for feature, span in zip(features, spans(features), strict=True):
        feature.write(viewed, columns[span])
    return columns.T
