"""How good predictions are."""

from collections.abc import Mapping, Sequence

import numpy as np

from sparksweep.fitted.model import decide
from sparksweep.fitted.values import Array

NAMES = ("accuracy", "log_loss", "auc", "f1", "balanced_accuracy")
_FLOOR = 1e-15  # as in Spark's evaluator


def scores(y: Array, shares: Array, positive: int, thresholds: Sequence[float] = ()) -> dict[str, float]:
    counted = of_counts(confusion(y, decide(shares, thresholds), shares.shape[1]), positive)
    return {"log_loss": float(losses(y, shares).mean()), "auc": auc(y, shares)} | {
        k: float(v) for k, v in counted.items()
    }


def merit(metric: str, value: float) -> float:
    """More is better. A score that is not defined is the worst."""
    return -np.inf if np.isnan(value) else -value if metric == "log_loss" else value


def losses(y: Array, shares: Array) -> Array:
    return np.asarray(-np.log(shares[np.arange(len(y)), y].clip(_FLOOR)))


def confusion(y: Array, picked: Array, classes: int) -> Array:
    return np.bincount(y * classes + picked, minlength=classes**2).reshape(classes, classes)


def of_counts(counts: Array, positive: int) -> Mapping[str, Array]:
    """The metrics of one confusion matrix, or of a stack of them. Macro averages skip classes that do not occur."""
    right, actual, picked = counts.diagonal(axis1=-2, axis2=-1), counts.sum(axis=-1), counts.sum(axis=-2)
    f1, either = 2 * right / (actual + picked).clip(1), actual + picked > 0
    return {
        "accuracy": right.sum(axis=-1) / actual.sum(axis=-1),
        "f1": f1[..., positive] if counts.shape[-1] == 2 else f1.sum(axis=-1) / either.sum(axis=-1),
        "balanced_accuracy": (right / actual.clip(1)).sum(axis=-1) / (actual > 0).sum(axis=-1),
    }


def auc(y: Array, shares: Array) -> float:
    areas = []
    for index in range(shares.shape[1] == 2, shares.shape[1]):
        inside, outside = (np.sort(shares[:, index].compress(rows)) for rows in (y == index, y != index))
        if len(inside) and len(outside):
            below = outside.searchsorted(inside, "left") + outside.searchsorted(inside, "right")
            areas.append(below.mean() / 2 / len(outside))
    return float(np.mean(areas)) if areas else np.nan


def wilson(share: float, rows: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    z2 = 1.96**2 / rows
    centre, half = (share + z2 / 2) / (1 + z2), np.sqrt(z2 * share * (1 - share) + z2**2 / 4) / (1 + z2)
    return centre - half, centre + half
