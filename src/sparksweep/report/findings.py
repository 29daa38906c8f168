"""What the report says beyond the scores: what is noise, what each axis was worth, and which columns matter."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sparksweep.config.compose import AXES
from sparksweep.fitted.features import matrix, spans
from sparksweep.fitted.heads import Trees
from sparksweep.fitted.model import Member, pooled
from sparksweep.search import metrics
from sparksweep.search.results import Board, Result
from sparksweep.table.rows import Rows

_STEPS, _FEWEST_ROWS, _MOST_ROWS = 2e7, 200, 2000  # steps down a tree: about a fifth of a second's worth


def within_noise(board: Board) -> list[Result]:
    """By the paired t-test of Nadeau and Bengio, which allows for the folds' shared training rows, at 95%."""
    from scipy.special import stdtrit

    close = []
    for result in board.ranked[1:]:
        gaps = board.winner.by_fold[board.metric] - result.by_fold[board.metric]
        gaps = gaps[~np.isnan(gaps)]
        folds = len(gaps)
        if (
            folds < 2
            or abs(gaps.mean()) <= stdtrit(folds - 1, 0.975) * gaps.std(ddof=1) * (1 / folds + 1 / (folds - 1)) ** 0.5
        ):
            close.append(result)
    return close


def axes(board: Board) -> dict[str, dict[str, float]]:
    """The best score that each option reached, best first."""
    found: dict[str, dict[str, float]] = {axis: {} for axis in AXES}
    for result in board.ranked:
        for axis in AXES if len(result.parts) == 1 else ["model"]:
            found[axis].setdefault(result.params[axis], result.cv(board.metric))
    return found


def importance(members: Sequence[Member], rows: Rows) -> dict[str, float]:
    """How much the log loss rises when a column is shuffled, largest first."""
    columns: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, member in enumerate(members):
        for feature, span in zip(member.features, spans(member.features), strict=True):
            columns[feature.variable.source][index] += range(span.start, span.stop)
    steps = sum(m.head.steps if isinstance(m.head, Trees) else len(m.head.weights) / 20 for m in members)
    count = int(np.clip(_STEPS / len(columns) / (steps + 1), _FEWEST_ROWS, _MOST_ROWS))
    rows, order = rows.take(np.arange(count) % len(rows)), np.random.default_rng(0).permutation(count)
    xs = [np.ascontiguousarray(matrix(member.features, rows.viewed)) for member in members]
    plain = [member.head.probabilities(x) for member, x in zip(members, xs, strict=True)]

    def loss(shuffled: dict[int, list[int]]) -> float:
        shares = list(plain)
        for index, places in shuffled.items():
            x, kept = xs[index], xs[index][:, places]
            x[:, places] = kept[order]
            shares[index] = members[index].head.probabilities(x)
            x[:, places] = kept
        return float(metrics.losses(rows.y, pooled(members, shares).clip(1e-4)).mean())

    before = loss({})
    return dict(sorted(((name, loss(places) - before) for name, places in columns.items()), key=lambda item: -item[1]))
