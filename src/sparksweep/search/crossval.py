"""Cross-validate the grid."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import product

import numpy as np

from sparksweep.config.settings import Search
from sparksweep.errors import UserError, counted, reason
from sparksweep.fitted.values import gaps
from sparksweep.search import blend, choices, grid
from sparksweep.search.engines import Engine
from sparksweep.search.folds import Scored
from sparksweep.search.grid import Candidate, Fit
from sparksweep.search.results import Board, Judge, Part, Result
from sparksweep.table.rows import TEST


def run(
    candidates: Sequence[Candidate],
    engine: Engine,
    judge: Judge,
    search: Search,
    watchers: Sequence[Callable[[Result], None]],
) -> Board:
    rows, notes = engine.folds.rows, []
    results: list[Result] = []

    def tell(found: list[Result]) -> None:
        results.extend(found)
        for result, watcher in product(found, watchers):
            watcher(result)

    has_gaps = any((gaps(values) & (rows.part != TEST)).any() for values in rows.viewed.values())
    engine.load_libraries(candidate.learner for candidate in candidates)
    schedule = _Schedule(engine, len(judge.ys), search)
    for fit, group, futures in schedule.started(grid.fits(candidates, has_gaps)):
        try:
            found = list(_results(fit, group, [future.result() for future in futures], engine, judge))
        except Exception as error:
            found = [Result(candidate.name, candidate.params, error=reason(error)) for candidate in group]
        schedule.learn(group, judge.ranked(found), search.metric)
        tell(found)
        for result in [] if search.blend else judge.ranked(results)[1:]:
            result.held_out = ()
    if not judge.ranked(results):
        raise UserError(f"Every candidate failed. The first, {results[0].name}: {results[0].error}")
    if search.blend and (blended := blend.of(judge.ranked(results), judge)):
        tell([blended])
    if schedule.late:
        notes.append(f"search.seconds cut the search short: {counted(schedule.late, 'candidate')} skipped.")
    if schedule.unpromising:
        notes.append(f"search.patience skipped {counted(schedule.unpromising, 'candidate')}.")
    return Board(judge.ranked(results), [r for r in results if r.error], search.metric, notes, schedule.late)


class _Schedule:
    """Fits run ahead of their turn, but are judged in order, so what is skipped does not depend on timing."""

    def __init__(self, engine: Engine, folds: int, search: Search) -> None:
        self._engine, self._folds, self._patience = engine, folds, search.patience or np.inf
        self._deadline = time.monotonic() + (search.seconds or np.inf)
        self._in_time: dict[Fit, bool] = {}
        self._best: dict[str, tuple[float, float]] = {}
        self._misses: Counter[str] = Counter()
        self.late = self.unpromising = 0

    def started(self, fits: dict[Fit, list[Candidate]]) -> Iterator[tuple[Fit, list[Candidate], list[Future[Scored]]]]:
        waiting = deque(fits)
        ahead: dict[Fit, list[Future[Scored]]] = {}
        self._in_time[waiting[0]] = True  # whatever the clock says, a search needs one result
        for fit, group in fits.items():
            while waiting and len(ahead) < self._engine.width // self._folds + 3:
                later = waiting.popleft()
                ahead[later] = self._submit(later) if self._is_promising(fits[later]) else []
            futures = ahead.pop(fit)
            if not self._is_promising(group):
                self.unpromising += len(group)
                for future in futures:
                    future.cancel()
            elif futures[0].exception() or self._in_time[fit]:
                yield fit, group, futures
            else:
                self.late += len(group)

    def learn(self, group: list[Candidate], ranked: list[Result], metric: str) -> None:
        model = group[0].params["model"]
        if ranked and (model not in self._best or ranked[0].standing(metric) < self._best[model]):
            self._best[model], self._misses[model] = ranked[0].standing(metric), 0
        else:
            self._misses[model] += bool(ranked)

    def _is_promising(self, group: list[Candidate]) -> bool:
        return self._misses[group[0].params["model"]] < self._patience

    def _submit(self, fit: Fit) -> list[Future[Scored]]:
        return [self._engine.submit(self._validate, fit, fold) for fold in range(self._folds)]

    def _validate(self, fit: Fit, fold: int) -> Scored | None:
        in_time = self._in_time.setdefault(fit, time.monotonic() < self._deadline)
        return self._engine.validate(fit, fold) if in_time else None


def _results(fit: Fit, group: list[Candidate], folds: list[Scored], engine: Engine, judge: Judge) -> Iterator[Result]:
    judged: dict[int, Result] = {}
    for candidate in group:
        if candidate.size not in judged:
            size, sizes = candidate.size, [candidate.size] * len(folds)
            if fit.learner.stops_early:
                size, sizes = choices.rounds(grid.ladder(size), [fold.shares for fold in folds], judge.ys)
            # A fold that stopped short of the others' choice is fitted again: its own rows must not decide its size.
            short = [k for k, fold in enumerate(folds) if fold.size < sizes[k]]
            fixed = {
                k: Fit(fit.recipe, grid.grown_to(fit.learner.without_stopping(), sizes[k]), (sizes[k],)) for k in short
            }
            again = {k: engine.submit(engine.validate, fixed[k], k) for k in short}
            shares = [(again[k].result() if k in again else fold).shares[sizes[k]] for k, fold in enumerate(folds)]
            if not all(np.isfinite(fold).all() for fold in shares):
                raise ArithmeticError("Its probabilities are not finite.")
            nodes = round(size * np.mean([fold.nodes / fold.size for fold in folds]))
            judged[candidate.size] = judge.result("", {}, (Part(candidate, fit, size, nodes),), shares)
        shared = judged[candidate.size]
        part = replace(shared.parts[0], candidate=candidate)
        params = {**candidate.params, **({"rounds": part.size} if fit.learner.stops_early else {})}
        yield replace(shared, name=candidate.name, params=params, parts=(part,), refitted={})
