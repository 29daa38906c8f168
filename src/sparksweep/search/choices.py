"""What is chosen from out-of-fold predictions: boosting rounds and decision thresholds.

Each is chosen once from all folds, for the final model, and once for each fold from the other folds alone, for that
fold's score. So no score has seen its own rows.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from sparksweep.fitted.model import decide
from sparksweep.fitted.values import Array
from sparksweep.search import metrics

T = TypeVar("T")
Fold = TypeVar("Fold")


def cross_fitted(choose: Callable[[list[Fold]], T], folds: Sequence[Fold]) -> tuple[T, list[T]]:
    return choose(list(folds)), [choose([*folds[:k], *folds[k + 1 :]]) for k in range(len(folds))]


def rounds(sizes: Sequence[int], staged: Sequence[Mapping[int, Array]], ys: Sequence[Array]) -> tuple[int, list[int]]:
    """The geometric mean of the rounds at which each fold did best."""
    losses = [[metrics.losses(y, fold[size]).sum() for size in sizes] for fold, y in zip(staged, ys, strict=True)]
    return cross_fitted(lambda some: sizes[int(np.ceil(np.mean(some)))], np.argmin(losses, axis=1).tolist())


def thresholds(
    metric: str, shares: Sequence[Array], ys: Sequence[Array], positive: int
) -> tuple[tuple[float, ...], list[tuple[float, ...]]]:
    """For two classes, any cut. For more, each class's share of the rows to some power."""
    classes = shares[0].shape[1]
    if metric not in ("f1", "balanced_accuracy"):
        return (), [()] * len(ys)
    if classes == 2:
        cuts = 1 / (1 + np.exp(-np.array(sorted(np.linspace(-8, 8, 129), key=abs))))
        options = np.c_[1 - cuts, cuts]
    else:
        prior = np.bincount(np.concatenate(ys), minlength=classes).clip(1) / sum(map(len, ys))
        options = prior ** np.linspace(0, 1.5, 16)[:, None]
    tried = [tuple(option) for option in options.tolist()]
    counts = [
        np.array([metrics.confusion(y, decide(fold, option), classes) for option in tried])
        for fold, y in zip(shares, ys, strict=True)
    ]
    return cross_fitted(lambda some: tried[metrics.of_counts(np.sum(some, axis=0), positive)[metric].argmax()], counts)
