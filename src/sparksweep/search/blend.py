"""A blend of a few candidates, weighted on their out-of-fold predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sparksweep.fitted.heads import softmax
from sparksweep.fitted.values import Array
from sparksweep.search import metrics
from sparksweep.search.choices import cross_fitted
from sparksweep.search.results import Judge, Result

MOST_MEMBERS, MOST_NODES = 6, 600_000  # so that Spark loads it in seconds
_POOL, _CELLS, _LEAST_WEIGHT = 40, 100_000, 0.02
_FLOOR = 0.003  # about what a forest of a hundred trees cannot tell from 0
_TO_EQUAL, _TO_ONE = 3, 100  # how hard the weights and their sum are pulled, in units of one row's log loss


def of(ranked: Sequence[Result], judge: Judge) -> Result | None:
    """Each fold is scored with the weights that the other folds chose."""
    distinct = {result.standing("log_loss"): result for result in reversed(ranked)}.values()
    pool = sorted(distinct, key=lambda result: result.cv("log_loss"))[:_POOL]
    counts, nodes = np.bincount(np.concatenate(judge.ys)).clip(1), np.array([r.parts[0].nodes for r in pool])
    floor, most = float(min(_FLOOR, counts.min() / counts.sum() / 4)), _CELLS // len(counts) // len(judge.ys) + 1

    def logs(fold: int, rows: int | None = None) -> Array:
        return np.asarray(np.log(np.array([result.held_out[fold][:rows] for result in pool]) + floor))

    def choose(folds: list[int]) -> Array:
        y = np.concatenate([judge.ys[fold][:most] for fold in folds])
        return _few_weights(np.concatenate([logs(fold, most) for fold in folds], axis=1), y, nodes)

    final, by_fold = cross_fitted(choose, range(len(judge.ys)))
    members = sorted(((float(w), r) for w, r in zip(final, pool, strict=True) if w), key=lambda member: -member[0])
    if len(members) < 2:
        return None
    shares = [softmax(np.tensordot(own, logs(fold), 1)) for fold, own in enumerate(by_fold)]
    params = {axis: "+".join(sorted({r.params[axis] for _, r in members})) for axis in ("fill", "scaler")}
    params |= {"model": "blend", "members": "; ".join(f"{weight:.2f} {result.name}" for weight, result in members)}
    parts = tuple(replace(result.parts[0], weight=weight, floor=floor) for weight, result in members)
    return judge.result(f"blend of {len(members)}", params, parts, shares)


def _few_weights(logs: Array, y: Array, nodes: Array) -> Array:
    """Drop the members that matter least until the rest are few and small enough."""
    kept, weight = np.arange(len(nodes)), np.full(len(nodes), 1 / len(nodes))
    while True:
        weight = _weights(logs[kept], y, weight)
        worth = weight / np.maximum(nodes[kept] / MOST_NODES / 4, _LEAST_WEIGHT)  # a large member must weigh more
        if len(kept) == 1 or (worth.min() >= 1 and len(kept) <= MOST_MEMBERS and nodes[kept].sum() <= MOST_NODES):
            return np.bincount(kept, weight, len(nodes))
        dropped = np.clip(max(int(np.sum(weight < _LEAST_WEIGHT)), (len(kept) - MOST_MEMBERS) // 3), 1, len(kept) - 1)
        order = np.sort(np.argsort(worth, kind="stable")[dropped:])
        kept, weight = kept[order], weight[order]


def _weights(logs: Array, y: Array, start: Array) -> Array:
    """Of least log loss. They need not add up to 1, which lets the blend be surer than its members."""
    from scipy.optimize import minimize

    truth = np.eye(logs.shape[2])[y]

    def loss(weight: Array) -> tuple[float, Array]:
        shares, uneven = softmax(np.tensordot(weight, logs, 1)), weight - 1 / len(weight)
        pull = _TO_EQUAL * uneven + _TO_ONE * uneven.sum()
        return metrics.losses(y, shares).sum() + pull @ uneven, np.tensordot(logs, shares - truth) + 2 * pull

    return np.asarray(minimize(loss, start, jac=True, bounds=[(0, None)] * len(start), tol=1e-6).x)
