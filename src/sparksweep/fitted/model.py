"""The whole way from raw columns to a label."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .derived import Derived, evaluate, sql_table
from .features import Feature, matrix, needs
from .heads import Head, softmax
from .inputs import Cells, Input
from .values import Array, Values
from .variables import Variable, Viewed

_BLOCK_CELLS = 2**22


@dataclass(frozen=True)
class Label:
    column: Input
    match: str
    classes: tuple[str, ...]  # as the user wrote them, sorted
    positive: int

    @cached_property
    def values(self) -> Array:
        """The classes as predictions give them: whole numbers stay numbers."""
        whole = all(re.fullmatch("0|-?[1-9][0-9]{0,14}", name) for name in self.classes)
        return np.array([int(name) for name in self.classes]) if whole else np.array(self.classes, object)


@dataclass(frozen=True, eq=False)
class Member:
    features: tuple[Feature, ...]
    head: Head
    weight: float = 1.0  # in a blend, the power of its probabilities
    floor: float = 0.0  # which are first raised by this, so that no member can rule a class out


@dataclass(frozen=True)
class Sources:
    """Raw columns, and the expressions over them."""

    inputs: tuple[Input, ...]
    derived: tuple[Derived, ...] = ()

    def only(self, names: Iterable[str]) -> "Sources":
        """Just what is needed to compute these columns."""
        wanted = set(names)
        for column in reversed(self.derived):
            if column.name in wanted:
                wanted.update(column.uses)
        return Sources(
            tuple(c for c in self.inputs if c.name in wanted), tuple(c for c in self.derived if c.name in wanted)
        )

    @property
    def need_spark(self) -> bool:
        return not all(column.duckdb for column in self.derived)

    def read(self, columns: Mapping[str, Cells]) -> dict[str, Values]:
        return {column.name: column.read(columns[column.name]) for column in self.inputs}

    def derive(self, typed: Mapping[str, Values], spark: Any = None) -> dict[str, Values]:
        if not self.derived:
            return dict(typed)
        used = self.only(column.name for column in self.derived).inputs
        return {**typed, **evaluate(self.derived, sql_table(used, typed), spark)}


@dataclass(frozen=True, eq=False)
class Model:
    sources: Sources
    members: tuple[Member, ...]
    label: Label
    thresholds: tuple[float, ...] = ()  # if given, the class with the largest probability / threshold wins
    id_column: str | None = None
    trained_on: str = ""  # the digest of the training table, as this model reads it

    @cached_property
    def variables(self) -> list[Variable]:
        return needs([feature for member in self.members for feature in member.features])

    def view(self, typed: Mapping[str, Values], spark: Any = None) -> Viewed:
        values = self.sources.derive(typed, spark)
        return {variable: variable.view(values[variable.source]) for variable in self.variables}

    def probabilities(self, viewed: Viewed) -> Array:
        return blended(self.members, viewed)

    def answers(self, probabilities: Array, picked: Array | None = None) -> dict[str, Array]:
        picked = decide(probabilities, self.thresholds) if picked is None else picked
        shares = {f"probability_{name}": probabilities[:, i] for i, name in enumerate(self.label.classes)}
        return {"prediction": self.label.values[picked], **shares}


def blended(members: Sequence[Member], viewed: Viewed) -> Array:
    shares = [np.concatenate([m.head.probabilities(x) for x in blocks(m.features, viewed)]) for m in members]
    return pooled(members, shares)


def pooled(members: Sequence[Member], shares: Sequence[Array]) -> Array:
    """A blend is a weighted geometric mean of its members' probabilities."""
    if len(members) == 1:
        return shares[0]
    return softmax(np.sum([m.weight * np.log(own + m.floor) for m, own in zip(members, shares, strict=True)], axis=0))


def blocks(features: Sequence[Feature], viewed: Viewed) -> Iterator[Array]:
    """The matrix, in pieces of bounded size."""
    rows, step = len(viewed[features[0].variable]), _BLOCK_CELLS // sum(feature.width for feature in features) + 1
    for start in range(0, max(rows, 1), step):
        yield matrix(
            features, viewed if rows <= step else {v: viewed[v][start : start + step] for v in needs(features)}
        )


def decide(probabilities: Array, thresholds: Sequence[float] = ()) -> Array:
    picked: Array = (probabilities * (1 / np.array(thresholds)) if thresholds else probabilities).argmax(axis=1)
    return picked
