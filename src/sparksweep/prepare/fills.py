"""What goes into a gap. Each class is one `kind` of conf/fill, and its fields are that file's settings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from sparksweep.config.settings import Section, Words
from sparksweep.fitted.features import Filled
from sparksweep.fitted.values import Array, Text, joined
from sparksweep.fitted.variables import Variable, Viewed, levels, numbers

MOST_KEYS = 10_000  # in any one table of a model


def quantile(values: Array, share: float) -> float:
    """Spark's definition: always one of the values."""
    rank = max(math.ceil(share * len(values)), 1) - 1
    return float(np.partition(values, rank)[rank])


@dataclass(frozen=True)
class Fill(Section):
    marks_gaps: ClassVar[bool] = False  # a number's gaps also get a was-missing column
    gap_level: ClassVar[bool] = False  # a category's gaps are a level of their own, instead of its mode

    def of(self, present: Array) -> float:
        raise NotImplementedError

    def learn(
        self, variable: Variable, viewed: Viewed, keys: Mapping[str, Variable], categories: Sequence[Variable]
    ) -> Filled:
        values = numbers(viewed, variable)
        present = values[~np.isnan(values)]
        return Filled(variable, self.of(present if len(present) else np.zeros(1)))


@dataclass(frozen=True)
class Mean(Fill):
    def of(self, present: Array) -> float:
        return float(present.mean())


@dataclass(frozen=True)
class Median(Fill):
    def of(self, present: Array) -> float:
        return quantile(present, 0.5)


@dataclass(frozen=True)
class Mode(Fill):
    def of(self, present: Array) -> float:
        distinct, counts = np.unique(present, return_counts=True)
        return float(distinct[counts.argmax()])


@dataclass(frozen=True)
class Constant(Fill):
    value: Annotated[float, Field(allow_inf_nan=False)] = 0.0
    gap_level = True

    def of(self, present: Array) -> float:
        return self.value


@dataclass(frozen=True)
class Indicator(Median):
    marks_gaps = gap_level = True


@dataclass(frozen=True)
class GroupMedian(Median):
    by: Words = ()

    def learn(
        self, variable: Variable, viewed: Viewed, keys: Mapping[str, Variable], categories: Sequence[Variable]
    ) -> Filled:
        overall = super().learn(variable, viewed, keys, categories)
        values = numbers(viewed, variable)
        by = tuple(keys[name] for name in self.by if name != variable.source)
        if not self.by and categories and np.isnan(values).any():
            by = (min(categories, key=lambda category: _unexplained(values, levels(viewed, category))),)
        if not by:
            return overall
        return Filled(variable, overall.fill, by, _medians(values, joined([levels(viewed, key) for key in by])))


def _unexplained(values: Array, groups: Text) -> float:
    """The variance within groups. Dividing by the degrees of freedom keeps many small groups from winning."""
    known = ~np.isnan(values)
    values, codes = values[known], groups.codes[known] + 1
    counts = np.bincount(codes)
    spare = len(values) - np.count_nonzero(counts)
    means = np.bincount(codes, values) / counts.clip(1)
    return float(np.square(values - means[codes]).sum() / spare) if spare else math.inf


def _medians(values: Array, groups: Text) -> dict[str, float]:
    known = ~np.isnan(values) & (groups.codes >= 0)
    values, groups = values[known], groups[known]
    ranked, counts = values[np.lexsort((values, groups.codes))], groups.counts()
    middles = np.cumsum(counts) - counts + (counts - 1) // 2
    return {groups.levels[code]: float(ranked[middles[code]]) for code in by_frequency(groups, MOST_KEYS)}


def by_frequency(column: Text, most: int) -> list[int]:
    """The codes of the commonest levels that occur. Ties go by name, so the order of the rows has no say."""
    counts = column.counts()
    floor = max(np.partition(counts, -most)[-most], 1) if len(counts) > most else 1
    codes: list[int] = np.flatnonzero(counts >= floor).tolist()
    sizes = counts.tolist()
    return sorted(codes, key=lambda code: (-sizes[code], column.levels[code]))[:most]


FILLS: dict[str, type[Fill]] = {
    "mean": Mean,
    "median": Median,
    "mode": Mode,
    "constant": Constant,
    "indicator": Indicator,
    "group_median": GroupMedian,
}
