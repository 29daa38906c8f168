"""A table as the search sees it: its variables' roles, and its rows in their parts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sparksweep.fitted.values import Array
from sparksweep.fitted.variables import Variable, Viewed

TEST = -1
PART, INNER = "_ss_part", "_ss_inner"  # the columns that hold them in Spark
INNER_FOLDS = 10  # for rates, which a training row gets from the other inner folds


@dataclass(frozen=True, eq=False)
class Rows:
    viewed: Viewed
    y: Array
    part: Array  # TEST, or the fold in which the row is held out
    inner: Array
    classes: int

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Array | slice) -> "Rows":
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)
        viewed = {variable: values[rows] for variable, values in self.viewed.items()}
        return Rows(viewed, self.y[rows], self.part[rows], self.inner[rows], self.classes)

    def held_out(self, part: int | None) -> "Rows":
        return self.take(self.part == part)

    def training(self, fold: int | None) -> "Rows":
        """The rows that a fold learns from; for None, those that the final model does."""
        return self.take((self.part != TEST) & (self.part != fold))


@dataclass(frozen=True)
class Roles:
    numbers: tuple[Variable, ...]
    categories: tuple[Variable, ...]
    counted: tuple[Variable, ...]  # these also give their level's frequency
    rated: tuple[Variable, ...]  # these give the label's rate in their level
    keys: Mapping[str, Variable]  # the columns that a fill groups by

    @property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys((*self.numbers, *self.categories, *self.rated, *self.keys.values())))
