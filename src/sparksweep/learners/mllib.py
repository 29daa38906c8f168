"""Fit with MLlib, and read its models back as plain data."""

import json
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic.alias_generators import to_pascal

from sparksweep.fitted.heads import Linear, Trees
from sparksweep.learners.learner import Frame
from sparksweep.learners.trees import assembled

_CERTAIN = 40.0  # log odds; MLlib gives infinity when a fold holds one class


def _fitted(estimator: str, settings: Mapping[str, Any], frame: Frame) -> Any:
    """The JVM's model. PySpark's wrappers would copy every parameter there and back."""
    learner = getattr(frame.rows.sparkSession._jvm, f"org.apache.spark.ml.classification.{estimator}")()
    settings = dict(settings)
    if settings.pop("class_weight") != "none":
        settings["weight_col"] = "weight"
    for name, value in settings.items():
        getattr(learner, f"set{to_pascal(name)}")(value)
    return learner.fit(frame.rows._jdf)


def _plain(value: Any, frame: Frame) -> Any:
    """A JVM object's fields, in one call instead of one for each number."""
    jvm = frame.rows.sparkSession._jvm
    jackson = "com.fasterxml.jackson"
    mapper = getattr(jvm, f"{jackson}.databind.ObjectMapper")()
    mapper.registerModule(getattr(jvm, f"{jackson}.module.scala.DefaultScalaModule")())
    accessor, visibility = (
        getattr(jvm, f"{jackson}.annotation.{n}") for n in ("PropertyAccessor", "JsonAutoDetect$Visibility")
    )
    mapper.setVisibility(accessor.ALL, visibility.NONE).setVisibility(accessor.FIELD, visibility.ANY)
    return json.loads(mapper.writeValueAsString(value))


def trees(kind: str, estimator: str, settings: Mapping[str, Any], frame: Frame, seed: int) -> Trees:
    bins = max(settings["max_bins"], *frame.levels)  # MLlib refuses a category with more levels than bins
    model = _fitted(estimator, {**settings, "max_bins": bins, "seed": seed}, frame)
    jvm = frame.rows.sparkSession._jvm
    flatten = getattr(getattr(jvm, "org.apache.spark.ml.tree.DecisionTreeModelReadWrite$NodeData$"), "MODULE$").build
    grown = [model] if kind == "tree" else model.trees()
    each = [sorted(tree[0], key=lambda n: n["id"]) for tree in _plain([flatten(t.rootNode(), 0) for t in grown], frame)]
    flat, sizes = [node for tree in each for node in tree], [len(tree) for tree in each]
    names = {"left": "leftChild", "right": "rightChild", "count": "rawCount", "gain": "gain"}
    nodes = {ours: np.array([node[theirs] for node in flat]) for ours, theirs in names.items()}
    splits = [node["split"] for node in flat]
    nodes["feature"] = np.array([split["featureIndex"] for split in splits])
    nodes["threshold"] = np.array([(split["leftCategoriesOrThreshold"] or [0.0])[0] for split in splits])
    nominal = np.array([split["numCategories"] > 0 for split in splits])
    nodes["subset"] = np.where(nominal, np.cumsum(nominal) - 1, -1)
    subsets = np.zeros((nominal.sum(), max(frame.levels)), bool)
    for subset, index in zip(subsets, np.flatnonzero(nominal), strict=True):
        subset[np.array(splits[index]["leftCategoriesOrThreshold"], int)] = True
    if kind == "boosted":
        weights = 2 * np.repeat(_plain(model.treeWeights(), frame), sizes)  # MLlib's margin is half the log odds
        nodes["value"] = (weights * [node["prediction"] for node in flat])[:, None]
    else:
        nodes["value"] = np.array([node["impurityStats"] for node in flat])
    return assembled(kind, sizes, nodes, np.zeros(nodes["value"].shape[1]), subsets)


def logistic(settings: Mapping[str, Any], frame: Frame) -> Linear:
    # By default MLlib standardises the features itself, which would undo the scaler.
    model = _fitted("LogisticRegression", {**settings, "standardization": False}, frame)
    weights, intercept = _plain([model.coefficientMatrix().toArray(), model.interceptVector().toArray()], frame)
    intercept = np.nan_to_num(np.array(intercept, float), posinf=_CERTAIN, neginf=-_CERTAIN)
    return Linear(np.reshape(weights, (-1, len(intercept))), intercept)


def sgd(max_iter: int, reg_param: float, step_size: float, fit_intercept: bool, frame: Frame) -> Linear:
    from pyspark.mllib.classification import LogisticRegressionWithSGD
    from pyspark.mllib.regression import LabeledPoint

    points = frame.rows.rdd.map(lambda row: LabeledPoint(row.label, row.features.toArray()))
    with warnings.catch_warnings(action="ignore"):  # it is deprecated, and has no successor
        model = LogisticRegressionWithSGD.train(
            points, iterations=max_iter, step=step_size, regParam=reg_param, intercept=fit_intercept
        )
    return Linear(model.weights.toArray()[:, None], np.array([model.intercept]))
