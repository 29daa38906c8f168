"""Stock Spark ML stages, written as Spark saves them: a line of JSON, and Parquet. No JVM is needed."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.version import __version__ as spark_version

from sparksweep.fitted.heads import Linear, Trees
from sparksweep.fitted.values import Array
from sparksweep.spark import parquet


@dataclass(frozen=True)
class Stage:
    name: str  # below org.apache.spark.ml
    params: Mapping[str, Any]
    tables: Mapping[str, pa.Table] = field(default_factory=dict)
    facts: Mapping[str, int] = field(default_factory=dict)


def save(stages: Sequence[Stage], folder: Path) -> None:
    uids = [f"{stage.name.rpartition('.')[2]}_{index}" for index, stage in enumerate(stages)]
    _metadata(Stage("PipelineModel", {"stageUids": uids}), "PipelineModel_sparksweep", folder)
    for index, (stage, uid) in enumerate(zip(stages, uids, strict=True)):
        place = folder / "stages" / f"{index:0{len(str(len(stages)))}}_{uid}"
        _metadata(stage, uid, place)
        for name, table in stage.tables.items():
            parquet.write(table, place / name / "part-00000.parquet")


def _metadata(stage: Stage, uid: str, folder: Path) -> None:
    (folder / "metadata").mkdir(parents=True)
    (folder / "metadata" / "part-00000").write_text(_described(stage, uid) + "\n", encoding="ascii")


def _described(stage: Stage, uid: str) -> str:
    saved = {"class": f"org.apache.spark.ml.{stage.name}", "timestamp": int(time.time() * 1000), "uid": uid}
    return json.dumps(
        saved | {"sparkVersion": spark_version, "paramMap": stage.params, "defaultParamMap": {}, **stage.facts}
    )


def query(statement: str) -> Stage:
    return Stage("feature.SQLTransformer", {"statement": statement})


def one_hot(codes: Mapping[str, tuple[str, int]]) -> Stage:
    """`codes` has the input and the size for each output."""
    inputs, sizes = zip(*codes.values(), strict=True)
    data = pa.table({"categorySizes": pa.array([sizes], pa.list_(pa.int32()))})
    return Stage(
        "feature.OneHotEncoderModel",
        {"inputCols": inputs, "outputCols": list(codes), "dropLast": False},
        {"data": data},
    )


def assembler(inputs: Sequence[str], output: str) -> Stage:
    return Stage("feature.VectorAssembler", {"inputCols": inputs, "outputCol": output})


def columns(features: str, probability: str = "", prediction: str = "", raw: str = "") -> dict[str, str]:
    """A classifier adds only the columns that have a name."""
    return {
        "featuresCol": features,
        "probabilityCol": probability,
        "predictionCol": prediction,
        "rawPredictionCol": raw,
    }


def logistic(head: Linear, names: Mapping[str, str]) -> Stage:
    features, margins = head.weights.shape
    data = {
        "numClasses": pa.array([max(margins, 2)], pa.int32()),
        "numFeatures": pa.array([features], pa.int32()),
        "interceptVector": parquet.vectors(head.intercept[None]),
        "coefficientMatrix": parquet.matrix(head.weights.T),
        "isMultinomial": [margins > 1],
    }
    return Stage("classification.LogisticRegressionModel", names, {"data": pa.table(data)})


def trees(head: Trees, features: int, names: Mapping[str, str]) -> list[Stage]:
    if head.kind == "tree":
        data = pa.Table.from_struct_array(_nodes(head, head.value, head.value.argmax(axis=1)))
        facts = {"numFeatures": features, "numClasses": len(head.base)}
        return [
            Stage(
                "classification.DecisionTreeClassificationModel", {**names, "impurity": "gini"}, {"data": data}, facts
            )
        ]
    if head.kind == "forest":
        return [_ensemble("RandomForest", head, head.value, head.value.argmax(axis=1), features, names)]
    tree = np.arange(len(head.starts) - 1).repeat(np.diff(head.starts))
    if len(head.base) == 1:
        halves = (head.value[:, 0] + head.base * (tree == 0)) / 2  # Spark's margin is half the log odds
        return [_ensemble("GBT", head, np.c_[np.ones(len(halves)), halves, halves**2], halves, features, names)]
    # Spark boosts two classes only. But a forest adds up its leaves' shares, so each leaf here votes its margin for
    # its own class, and the rest of its vote for a spare class. A multinomial model then takes the softmax.
    classes, margins = len(head.base), names["probabilityCol"] + "_margins"
    votes = np.c_[np.eye(classes)[tree % classes] * head.value, 1 - head.value]
    summed = _ensemble(
        "RandomForest", head, votes, tree % classes, features, columns(names["featuresCol"], raw=margins)
    )
    return [summed, logistic(Linear(np.eye(classes + 1, classes), head.base), {**names, "featuresCol": margins})]


def _ensemble(
    kind: str, head: Trees, stats: Array, prediction: Array, features: int, names: Mapping[str, str]
) -> Stage:
    ids = np.arange(len(head.starts) - 1, dtype=np.int32)
    member = (
        "regression.DecisionTreeRegressionModel" if kind == "GBT" else "classification.DecisionTreeClassificationModel"
    )
    described = [_described(Stage(member, {}), f"tree_{index}") for index in ids]
    tables = {
        "data": pa.table({"treeID": ids.repeat(np.diff(head.starts)), "nodeData": _nodes(head, stats, prediction)}),
        "treesMetadata": pa.table({"treeID": ids, "metadata": described, "weights": np.ones(len(ids))}),
    }
    params = (
        {"impurity": "variance", "maxIter": len(ids)} if kind == "GBT" else {"impurity": "gini", "numTrees": len(ids)}
    )
    facts = {"numFeatures": features, "numTrees": len(ids)} | ({} if kind == "GBT" else {"numClasses": stats.shape[1]})
    return Stage(f"classification.{kind}ClassificationModel", {**names, **params}, tables, facts)


def _nodes(head: Trees, stats: Array, prediction: Array) -> pa.StructArray:
    ids = np.arange(len(head.left)) - head.starts[:-1].repeat(np.diff(head.starts))
    nominal, cuts = head.subset >= 0, parquet.lists(head.threshold[:, None])
    if nominal.any():
        subsets = pa.array([np.flatnonzero(subset).astype(float) for subset in head.subsets], cuts.type)
        cuts = pa.concat_arrays([cuts, subsets]).take(np.where(nominal, len(ids) + head.subset, np.arange(len(ids))))
    split = {
        "featureIndex": head.feature,
        "leftCategoriesOrThreshold": cuts,
        "numCategories": np.where(nominal, head.subsets.shape[1], -1).astype(np.int32),
    }
    node = {
        "id": ids.astype(np.int32),
        "prediction": prediction.astype(float),
        "impurity": np.zeros(len(ids)) if head.kind == "boosted" else 1 - (stats**2).sum(axis=1),
        "impurityStats": parquet.lists(stats * _weights(head)),
        "rawCount": head.count.round().astype(np.int64),
        "gain": head.gain.astype(float),
        "leftChild": head.left,
        "rightChild": head.right,
        "split": pa.table(split).to_struct_array().combine_chunks(),
    }
    return pa.table(node).to_struct_array().combine_chunks()


def _weights(head: Trees) -> Array:
    """Spark's featureImportances weigh a split by its rows. A leaf's shares stay as they are, to stay exact."""
    return np.where(head.left < 0, 1, head.count.clip(1e-6)).astype(float)[:, None]
