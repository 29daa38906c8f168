"""Each fold's training rows as a Spark DataFrame, for MLlib."""

import threading
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from cachetools import cachedmethod

from sparksweep.fitted import cells
from sparksweep.fitted.features import Feature, needs
from sparksweep.fitted.model import Member
from sparksweep.fitted.values import Array
from sparksweep.learners.learner import Frame, Learner
from sparksweep.pipeline import features as rendered
from sparksweep.pipeline import reading, sql, stages
from sparksweep.pipeline.model import Loaded, vectorising
from sparksweep.prepare.recipe import Prepared, Recipe, prepare
from sparksweep.search.folds import Folds, levels_of
from sparksweep.spark import parquet
from sparksweep.spark.session import Spark
from sparksweep.table.load import Profile
from sparksweep.table.rows import INNER, INNER_FOLDS, PART, TEST, Rows

_FILE_CELLS = 2_000_000


class Frames:
    def __init__(self, folds: Folds, table: Profile, spark: Spark) -> None:
        self._folds, self._table, self._spark = folds, table, spark
        self._cache: dict[Any, Any] = {}
        self._ready = threading.Condition()

    def fit(self, recipe: Recipe, learner: Learner, fold: int | None) -> Member:
        features, frame, y = self._frame(recipe, fold)
        classes = self._folds.rows.classes
        if learner.class_weight != "none":
            weights = ", ".join(map(sql.number, learner.class_weights(y, classes)))
            frame = frame.selectExpr("*", f"array({weights})[int(label)] AS weight")
        return Member(features, learner.on_mllib(Frame(frame, classes, levels_of(features)), self._folds.seed))

    @cachedmethod(lambda self: self._cache, condition=lambda self: self._ready)
    def _frame(self, recipe: Recipe, fold: int | None) -> tuple[tuple[Feature, ...], Any, Array]:
        rows = self._folds.rows.training(fold)
        prepared, folder = prepare(recipe, self._folds.roles, rows), self._spark.folder / uuid.uuid4().hex
        attributes = _attributes(levels_of(prepared.features), rows.classes)
        if self._table.frame:
            frame = self._from_spark(prepared, fold, folder)
            for name, described in attributes.items():
                frame = frame.withMetadata(name, {"ml_attr": described})
        else:
            frame = self._from_memory(prepared, rows, attributes, folder)
        return prepared.features, frame, rows.y

    def _from_memory(self, prepared: Prepared, rows: Rows, attributes: dict[str, Any], folder: Path) -> Any:
        step = max(_FILE_CELLS // attributes["features"]["num_attrs"], 1)
        for start in range(0, len(rows), step):
            some = rows.take(slice(start, start + step))
            block = pa.table(
                {"features": parquet.vectors(prepared.training_matrix(some)), "label": some.y.astype(float)}
            )
            schema = parquet.write(block, folder / f"{start:012}.parquet", attributes)
        return parquet.read(self._spark.session, self._spark.share(folder), schema)

    def _from_spark(self, prepared: Prepared, fold: int | None, folder: Path) -> Any:
        """The table is beyond memory, so the model's own Spark stages prepare it."""
        table, label, variables = self._table, self._table.label, needs(prepared.features)
        assert label
        views = rendered.Views(table.sources.only(variable.source for variable in variables), variables)
        expressions = [rendered.columns(feature, views.of) for feature in prepared.features]
        for position, rate in prepared.rates.items():
            key = views.of[rate.feature.variable]
            tables = ", ".join(sql.lookup(key, rate.of_inner_fold(inner), 0) for inner in range(INNER_FOLDS))
            expressions[position] = [f"array({tables})[int({INNER})]"]
        pipeline, (vector,) = vectorising(views, [prepared.features], [expressions])
        stages.save(pipeline, folder)
        indices = {cells.level(name, label.match): index for index, name in enumerate(label.classes)}
        index = sql.lookup(reading.level(reading.text(label.column), label.match), indices, -1)
        rows = table.frame.where(f"{PART} NOT IN ({TEST}, {TEST if fold is None else fold}) AND {index} >= 0")
        rows = Loaded(self._spark.session, self._spark.share(folder)).transform(rows)
        target = self._spark.scratch()
        rows.selectExpr(f"{vector} AS features", f"{index} AS label").write.parquet(target)
        return self._spark.session.read.parquet(target)


def _attributes(levels: Sequence[int], classes: int) -> dict[str, Any]:
    nominal = [{"idx": index, "num_vals": size} for index, size in enumerate(levels) if size > 1]
    numeric = [{"idx": index} for index, size in enumerate(levels) if size <= 1]
    features = {"attrs": {k: v for k, v in (("nominal", nominal), ("numeric", numeric)) if v}, "num_attrs": len(levels)}
    return {"features": features, "label": {"type": "nominal", "num_vals": classes}}
