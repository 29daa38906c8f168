"""Fit on one fold's training rows and score its held-out rows, in this process or in an executor's."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache, cachedmethod

from sparksweep.fitted.features import Coded, Feature, matrix
from sparksweep.fitted.heads import Trees
from sparksweep.fitted.model import Member, blocks
from sparksweep.fitted.values import Array
from sparksweep.learners.learner import Learner, Training
from sparksweep.prepare.recipe import Recipe, prepare
from sparksweep.table.rows import Roles, Rows

_CACHE_BYTES = 2**29


@dataclass(frozen=True, eq=False)
class Scored:
    shares: Mapping[int, Array]  # by the number of trees or rounds
    size: int
    nodes: int


def levels_of(features: tuple[Feature, ...]) -> tuple[int, ...]:
    """For each column of the matrix, its number of levels if it is nominal, else 0."""
    sizes = ((f.size if isinstance(f, Coded) and f.encoding == "nominal" else 0, f.width) for f in features)
    return tuple(size for size, width in sizes for _ in range(width))


class Folds:
    """Fold None is the final model's: it has every row but the test rows."""

    def __init__(self, rows: Rows, roles: Roles, seed: int) -> None:
        self.rows, self.roles, self.seed = rows, roles, seed
        self._ready = threading.Condition()
        self._cache: LRUCache[Any, Any] = LRUCache(
            _CACHE_BYTES, lambda entry: min(entry[1].x.nbytes * 1.3, _CACHE_BYTES)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Folds, (self.rows, self.roles, self.seed)

    @cachedmethod(lambda self: self._cache, condition=lambda self: self._ready)
    def _training(self, recipe: Recipe, fold: int | None) -> tuple[tuple[Feature, ...], Training]:
        rows = self.rows.training(fold)
        prepared = prepare(recipe, self.roles, rows)

        def held_out() -> tuple[Array, Array]:
            held = self.rows.held_out(fold)
            return matrix(prepared.features, held.viewed), held.y

        x, levels = prepared.training_matrix(rows), levels_of(prepared.features)
        return prepared.features, Training(x, rows.y, rows.classes, levels, None if fold is None else held_out)

    def fit(self, recipe: Recipe, learner: Learner, fold: int | None) -> Member:
        features, training = self._training(recipe, fold)
        return Member(features, learner.in_memory(training, self.seed))

    def scored(self, member: Member, fold: int, sizes: tuple[int, ...]) -> Scored:
        head, viewed = member.head, self.rows.held_out(fold).viewed
        staged = [head.staged(x, sizes) for x in blocks(member.features, viewed)]
        shares = {size: np.concatenate(parts) for size, *parts in zip(sizes, *staged, strict=True)}
        return Scored(shares, *((head.size, len(head.left)) if isinstance(head, Trees) else (1, 0)))

    def validate(self, recipe: Recipe, learner: Learner, fold: int, sizes: tuple[int, ...]) -> Scored:
        return self.scored(self.fit(recipe, learner, fold), fold, sizes)
