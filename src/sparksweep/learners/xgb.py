"""Grow trees on binned rows with XGBoost, and read them back as plain data."""

import json
import math
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from sparksweep.fitted.heads import Trees, softmax
from sparksweep.fitted.values import Array
from sparksweep.learners.bins import Binned
from sparksweep.learners.trees import NO_SUBSETS, TreeLearner, assembled

Weighted: TypeAlias = tuple[Array, Array, Array]  # bins, labels, weights
_CHECK_EVERY, _PATIENCE, _LEAST_GAIN = 10, 30, 0.0005


def growth(learner: TreeLearner, share_of_features: float) -> dict[str, Any]:
    return {
        "max_depth": learner.max_depth,
        "colsample_bynode": min(share_of_features + 1e-6, 1),  # it rounds down
        "min_child_weight": learner.min_instances_per_node - 0.5 if learner.min_instances_per_node > 1 else 1e-6,
        "nthread": 1,  # the folds run side by side, and one thread gives the same trees on every machine
        "verbosity": 0,
    }


def forest(kind: str, settings: dict[str, Any], share: float | None, bins: Binned, rows: Weighted) -> Trees:
    """Squared error on one-hot labels is the Gini impurity, and its leaves are the class shares."""
    x, one_hot, weights = rows
    binary, trees = one_hot.shape[1] == 2, settings["num_parallel_tree"]
    settings = settings | {"eta": 1, "lambda": 0, "base_score": 0, "gamma": 1e-4}
    settings["subsample"] = 1 if share is None else 1 - math.exp(-share)  # the rows that a bootstrap would hold
    settings |= {} if binary else {"multi_strategy": "multi_output_tree"}
    booster, data = _booster(settings, bins, (x, one_hot[:, 1] if binary else one_hot, weights))
    booster.update(data, 0)
    sizes, nodes = _nodes(booster, bins)
    shares = nodes["value"] * trees
    nodes["value"] = np.c_[1 - shares, shares] if binary else shares
    return assembled(kind, sizes, nodes, np.zeros(one_hot.shape[1]), NO_SUBSETS)


def boosted(
    settings: dict[str, Any], rounds: int, classes: int, bins: Binned, rows: Weighted, watched: Weighted | None
) -> Trees:
    """With `watched` rows, it stops once their loss has stopped falling for a good while."""
    import xgboost

    logs = np.log(np.bincount(rows[1], rows[2], classes) + 0.01)
    base = logs[1:] - logs[0] if classes == 2 else logs - logs.mean()
    objective = (
        {"objective": "binary:logistic"} if classes == 2 else {"objective": "multi:softprob", "num_class": classes}
    )
    booster, data = _booster(settings | objective, bins, rows, base)
    if watched:
        held = xgboost.DMatrix(watched[0], base_margin=np.tile(base, (len(watched[1]), 1)), nthread=1)
        margins, best = np.tile(base, (len(watched[1]), 1)), (math.inf, 0)
    for done in range(1, rounds + 1):
        booster.update(data, done - 1)
        if watched and done % _CHECK_EVERY == 0:
            latest = booster.predict(held, output_margin=True, iteration_range=(done - _CHECK_EVERY, done))
            margins += latest.reshape(len(margins), -1) - base
            right = softmax(margins)[np.arange(len(margins)), watched[1]]
            if (loss := -float(np.log(right + 1e-15) @ watched[2])) < best[0] * (1 - _LEAST_GAIN):
                best = (loss, done)
            if done > 1.25 * best[1] + _PATIENCE:
                break
    sizes, nodes = _nodes(booster, bins)
    return assembled("boosted", sizes, nodes, base, NO_SUBSETS)


def _booster(settings: dict[str, Any], bins: Binned, rows: Weighted, base: Array | None = None) -> tuple[Any, Any]:
    import xgboost

    x, y, weights = rows
    most = max(map(len, bins.cuts)) + 2
    # Given every bin once, XGBoost keeps them all and need not sketch the real rows.
    each_bin = np.minimum(np.arange(most)[:, None], [len(cuts) for cuts in bins.cuts])
    reference = xgboost.QuantileDMatrix(each_bin, max_bin=most, nthread=1)
    margins = None if base is None else np.tile(base, (len(y), 1))
    data = xgboost.QuantileDMatrix(x, y, weight=weights, base_margin=margins, max_bin=most, ref=reference, nthread=1)
    return xgboost.Booster(settings | {"max_bin": most}, [data]), data


def _nodes(booster: Any, bins: Binned) -> tuple[list[int], dict[str, Array]]:
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]

    def of_all(name: str, kind: type = float) -> Array:
        return np.fromiter(chain.from_iterable(tree[name] for tree in trees), kind)

    left, condition = of_all("left_children", int), of_all("split_conditions")
    feature, leaf = np.where(left < 0, -1, of_all("split_indices", int)), left < 0
    nodes = {"left": left, "right": np.where(leaf, -1, of_all("right_children", int)), "feature": feature}
    nodes["threshold"] = bins.thresholds(feature, np.ceil(np.where(leaf, 0, condition)).astype(int) - 1)
    nodes["count"] = of_all("sum_hessian")
    nodes["gain"] = of_all("loss_changes") / nodes["count"].clip(1e-9)
    if int(trees[0]["tree_param"]["size_leaf_vector"]) > 1:
        nodes["value"] = of_all("base_weights").reshape(len(left), -1)
    else:
        nodes["value"] = np.where(leaf, condition, 0)[:, None]
    return [len(tree["left_children"]) for tree in trees], nodes
