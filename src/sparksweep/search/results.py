"""What is known about each candidate, and their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sparksweep.fitted.values import Array
from sparksweep.search import choices, metrics
from sparksweep.search.grid import Candidate, Fit


@dataclass(frozen=True)
class Part:
    """One model of a result: a candidate at some size, cut from a fit."""

    candidate: Candidate
    fit: Fit
    size: int
    nodes: int
    weight: float = 1.0
    floor: float = 0.0


@dataclass(eq=False)
class Result:
    name: str
    params: Mapping[str, Any]
    parts: tuple[Part, ...] = ()
    by_fold: Mapping[str, Array] = field(default_factory=dict)
    thresholds: tuple[float, ...] = ()
    held_out: Sequence[Array] = ()  # each fold's class shares, for as long as they are needed
    refitted: dict[str, float] = field(default_factory=dict)  # the train_ and test_ metrics
    error: str = ""

    def cv(self, metric: str) -> float:
        return float(np.mean(self._defined(metric))) if len(self._defined(metric)) else np.nan

    def spread(self, metric: str) -> float:
        return float(np.std(self._defined(metric), ddof=1)) if len(self._defined(metric)) > 1 else np.nan

    def _defined(self, metric: str) -> Array:
        return np.asarray(self.by_fold[metric][~np.isnan(self.by_fold[metric])])

    @property
    def metrics(self) -> dict[str, float]:
        found = {f"cv_{m}": self.cv(m) for m in self.by_fold} | {f"cv_{m}_std": self.spread(m) for m in self.by_fold}
        return {name: value for name, value in (found | self.refitted).items() if not np.isnan(value)}

    def standing(self, metric: str) -> tuple[float, float]:
        """Less is better."""
        return -round(metrics.merit(metric, self.cv(metric)), 12), round(self.cv("log_loss"), 12)


@dataclass(frozen=True, eq=False)
class Judge:
    metric: str
    ys: Sequence[Array]
    positive: int

    def result(self, name: str, params: Mapping[str, Any], parts: tuple[Part, ...], shares: Sequence[Array]) -> Result:
        final, by_fold = choices.thresholds(self.metric, shares, self.ys, self.positive)
        scores = [metrics.scores(y, p, self.positive, t) for y, p, t in zip(self.ys, shares, by_fold, strict=True)]
        return Result(name, params, parts, {m: np.array([s[m] for s in scores]) for m in metrics.NAMES}, final, shares)

    def ranked(self, results: Sequence[Result]) -> list[Result]:
        return sorted((result for result in results if not result.error), key=lambda r: r.standing(self.metric))


@dataclass(frozen=True)
class Board:
    ranked: list[Result]
    failed: list[Result]
    metric: str
    notes: list[str]
    cut_short: int  # candidates that search.seconds skipped

    @property
    def winner(self) -> Result:
        return self.ranked[0]

    @property
    def family_bests(self) -> list[Result]:
        families = dict.fromkeys(result.params["model"] for result in self.ranked)
        return [next(result for result in self.ranked if result.params["model"] == family) for family in families]

    @property
    def ranks(self) -> list[int]:
        """Candidates with the same scores share a rank."""
        firsts: dict[tuple[float, float], int] = {}
        return [firsts.setdefault(r.standing(self.metric), rank) for rank, r in enumerate(self.ranked, 1)]
