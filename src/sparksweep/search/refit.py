"""Fit the best candidates on all training rows, and test them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sparksweep.fitted.model import Member, blended
from sparksweep.search import metrics
from sparksweep.search.engines import Engine
from sparksweep.search.grid import grown_to
from sparksweep.search.results import Part, Result
from sparksweep.table.rows import TEST, Rows


def refit(results: Sequence[Result], engine: Engine) -> dict[Result, tuple[Member, ...]]:
    fitting = {part.candidate: part for result in results for part in result.parts}
    futures = {candidate: engine.submit(_member, part, engine) for candidate, part in fitting.items()}
    return {
        result: tuple(replace(futures[p.candidate].result(), weight=p.weight, floor=p.floor) for p in result.parts)
        for result in results
    }


def _member(part: Part, engine: Engine) -> Member:
    # Unlike any other smaller fit, MLlib's smaller forest is not the start of its larger one.
    whole = part.fit.learner.grows == "num_trees" and engine.is_mllib(part.fit.learner)
    member = engine.refit(part.candidate.recipe, part.fit.learner if whole else grown_to(part.fit.learner, part.size))
    return replace(member, head=member.head.first(part.size))


def score(fitted: Mapping[Result, Sequence[Member]], rows: Rows, positive: int, shown: Sequence[Result]) -> None:
    """Give every result its `test_` metrics, and those that are shown in full their `train_` metrics."""
    for prefix, some, results in (("test", rows.held_out(TEST), fitted), ("train", rows.training(None), shown)):
        for result in results if len(some) else ():
            scores = metrics.scores(some.y, blended(fitted[result], some.viewed), positive, result.thresholds)
            result.refitted |= {f"{prefix}_{name}": value for name, value in scores.items()}
