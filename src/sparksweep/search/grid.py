"""The candidates, and which of them share a fit."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import product, zip_longest
from typing import Any, Generic, TypeVar

from sparksweep.config.compose import validated
from sparksweep.config.settings import Option, Train
from sparksweep.errors import UserError, listed
from sparksweep.learners.families import MODELS
from sparksweep.learners.learner import Learner
from sparksweep.prepare.fills import FILLS
from sparksweep.prepare.recipe import Recipe
from sparksweep.prepare.scalers import SCALERS
from sparksweep.table import limits

T = TypeVar("T")


@dataclass(frozen=True)
class Choice(Generic[T]):
    """One option of an axis, with one value for each of its settings."""

    option: Option
    values: Mapping[str, Any]
    made: T

    @property
    def name(self) -> str:
        varied = [key for key in self.values if len(_values(self.option, key, type(self.made))) > 1]
        settings = ", ".join(f"{key}={self.values[key]}" for key in varied)
        return f"{self.option.name}({settings})" if varied else self.option.name


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    params: Mapping[str, Any]
    recipe: Recipe
    learner: Learner
    named: bool

    @property
    def size(self) -> int:
        return size_of(self.learner)


@dataclass(frozen=True)
class Fit:
    """What is fitted once in each fold, and the numbers of trees or rounds at which it is scored."""

    recipe: Recipe
    learner: Learner
    sizes: tuple[int, ...]


def size_of(learner: Learner) -> int:
    return int(getattr(learner, learner.grows)) if learner.grows else 1


def grown_to(learner: Learner, size: int) -> Learner:
    changes: dict[str, Any] = {learner.grows: size} if learner.grows else {}
    return replace(learner, **changes)


def candidates(settings: Train) -> list[Candidate]:
    axes: list[tuple[Sequence[Option], Mapping[str, type]]]
    axes = [(settings.fill, FILLS), (settings.scaler, SCALERS), (settings.model, MODELS)]
    total = math.prod(sum(_count(option, kinds) for option in options) for options, kinds in axes)
    if total > limits.CANDIDATES:
        raise UserError(f"The grid has {total:,} candidates; the limit is {limits.CANDIDATES:,}. Shorten some lists.")
    fills, scalers = _choices("fill", settings.fill, FILLS), _choices("scaler", settings.scaler, SCALERS)
    grid = []
    for fill, scaler, model in product(fills, scalers, _choices("model", settings.model, MODELS)):
        params = {"fill": fill.option.name, "scaler": scaler.option.name, "model": model.option.name, **model.values}
        params |= {f"fill.{k}": v for k, v in fill.values.items()} | {
            f"scaler.{k}": v for k, v in scaler.values.items()
        }
        recipe = Recipe(fill.made, scaler.made if model.made.is_linear else None, model.made.ramps)
        grid.append(
            Candidate(f"{model.name} {fill.name} {scaler.name}", params, recipe, model.made, model.option.named)
        )
    return grid


def _values(option: Option, key: str, kind: type | None) -> list[Any]:
    value = option.settings[key]
    holds_a_list = isinstance(getattr(kind, key, None), tuple)
    if not isinstance(value, list) or (holds_a_list and not any(isinstance(item, list) for item in value)):
        return [value]
    return list({repr(item): item for item in value}.values())


def _count(option: Option, kinds: Mapping[str, type]) -> int:
    return math.prod(len(_values(option, key, kinds.get(option.kind))) for key in option.settings)


def _choices(axis: str, options: Sequence[Option], kinds: Mapping[str, type[T]]) -> Iterator[Choice[T]]:
    for option in options:
        prefix, kind = f"{axis}.{option.name}.", kinds.get(option.kind)
        if kind is None:
            raise UserError(f"{prefix}kind cannot be {option.kind!r}. Choose from: {listed(kinds)}.")
        lists = {key: _values(option, key, kind) for key in option.settings}
        if empty := [key for key, values in lists.items() if not values]:
            raise UserError(f"The grid is empty: {prefix}{empty[0]} has no values. Give it one or more.")
        known = [prefix + setting.name for setting in fields(kind)]  # type: ignore[arg-type]
        for combination in product(*lists.values()):
            values = dict(zip(lists, combination, strict=True))
            yield Choice(option, values, validated(kind, values, known, prefix))


def runnable(grid: Sequence[Candidate], engine: str, classes: int) -> tuple[list[Candidate], list[str]]:
    """The candidates that can run here, and a note on the others. One that the user named is refused instead."""
    kept, notes = [], {}
    for candidate in grid:
        if obstacle := candidate.learner.obstacle(engine, classes):
            notes[f"{candidate.params['model']} cannot run: {obstacle}."] = candidate.named
        else:
            kept.append(candidate)
    if refused := [note for note, named in notes.items() if named or not kept]:
        raise UserError(f"{refused[0]} Choose another model or engine.")
    return kept, [f"{note} It is skipped." for note in notes]


def ladder(most: int) -> list[int]:
    """The numbers of rounds at which early stopping may end."""
    return sorted({min(round(5 * 1.25**step), most) for step in range(50)})


def fits(grid: Sequence[Candidate], has_gaps: bool) -> dict[Fit, list[Candidate]]:
    """The models take turns, each in the order of its lists, so that a search that ends early has tried them all."""
    sharing: dict[tuple[Recipe, Learner], list[Candidate]] = defaultdict(list)
    for candidate in grid:
        recipe = candidate.recipe if has_gaps else replace(candidate.recipe, fill=grid[0].recipe.fill)
        sharing[recipe, grown_to(candidate.learner, 1)].append(candidate)
    by_model = defaultdict(list)
    for (recipe, learner), group in sharing.items():
        sizes = {size for c in group for size in (ladder(c.size) if learner.stops_early else [c.size])}
        fit = Fit(recipe, grown_to(learner, max(sizes)), tuple(sorted(sizes)))
        by_model[group[0].params["model"]].append((fit, group))
    return dict(turn for turns in zip_longest(*by_model.values()) for turn in turns if turn)
