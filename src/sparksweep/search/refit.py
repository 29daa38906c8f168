"""Fit the best candidates on all training rows, and test them."""

from collections.abc import Sequence
from dataclasses import replace

from sparksweep.fitted.model import Member, blended
from sparksweep.search import metrics
from sparksweep.search.engines import Engine
from sparksweep.search.grid import grown_to
from sparksweep.search.results import Part, Result
from sparksweep.table.rows import Rows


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


def score(result: Result, members: Sequence[Member], prefix: str, rows: Rows, positive: int) -> None:
    if len(rows):
        scores = metrics.scores(rows.y, blended(members, rows.viewed), positive, result.thresholds)
        result.refitted |= {f"{prefix}_{name}": value for name, value in scores.items()}
