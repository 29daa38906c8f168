"""Class probabilities for each block: from the JVM-free scorer, or from the PipelineModel."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sparksweep.config.settings import Scoring
from sparksweep.fitted.derived import typed_arrow
from sparksweep.fitted.model import decide
from sparksweep.fitted.values import Array, BadCell
from sparksweep.fitted.variables import Viewed
from sparksweep.scoring import reading
from sparksweep.scoring.reading import Block
from sparksweep.spark.session import Spark
from sparksweep.table import files, paths
from sparksweep.table.conventions import explained
from sparksweep.tracking.flavours import Fetched

_ROW = "_ss_row"


@dataclass(frozen=True, eq=False)
class Scored:
    block: Block
    viewed: Viewed
    shares: Array
    picked: Array


def uses_spark(settings: Scoring, spark: Spark) -> bool:
    if settings.engine == "auto":
        return spark.on_cluster or paths.is_remote(settings.input)
    return settings.engine != "memory"


def scored(reader: files.Reader, fetched: Fetched, settings: Scoring, spark: Spark) -> Iterator[Scored]:
    model = fetched.model
    pipeline = _Pipeline(fetched, spark) if uses_spark(settings, spark) else None
    for block in reading.blocks(reader, model, settings.given.config["input"]):
        try:
            viewed = model.view(block.typed, spark.session if model.sources.need_spark else None)
        except BadCell as error:
            raise explained(error, block.rows[error.row], training=False) from None
        if pipeline and len(block.rows):
            yield Scored(block, viewed, *pipeline.answers(block))
        else:
            shares = model.probabilities(viewed)
            yield Scored(block, viewed, shares, decide(shares, model.thresholds))


class _Pipeline:
    def __init__(self, fetched: Fetched, spark: Spark) -> None:
        from sparksweep.pipeline.model import Loaded

        self._inputs, self._spark = fetched.model.sources.inputs, spark
        self._loaded = Loaded(spark.session, spark.share(fetched.pipeline.resolve()))

    def answers(self, block: Block) -> tuple[Array, Array]:
        from pyspark.ml.functions import vector_to_array

        from sparksweep.spark import parquet

        columns = {column.name: typed_arrow(column, block.typed[column.name]) for column in self._inputs}
        table, folder = pa.table(columns | {_ROW: block.rows}), self._spark.folder / uuid.uuid4().hex
        for index, part in enumerate(table.to_batches(20_000)):
            schema = parquet.write(pa.table(part), folder / f"{index}.parquet")
        frame = parquet.read(self._spark.session, self._spark.share(folder), schema)
        rows = self._loaded.transform(frame)
        answers = (
            rows.select("prediction", vector_to_array(rows.probability).alias("probability"), _ROW)
            .toArrow()
            .sort_by(_ROW)
        )
        shares = answers["probability"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
        return shares, np.asarray(answers["prediction"], int)
