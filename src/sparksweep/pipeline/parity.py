"""One model, one answer: the saved PipelineModel and the saved scorer must agree before anything is registered."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparksweep.errors import UserError, reason
from sparksweep.fitted.derived import spark_frame
from sparksweep.fitted.model import Model, decide
from sparksweep.fitted.values import Array, BadInput
from sparksweep.pipeline.model import Loaded
from sparksweep.spark.session import Spark

TOLERANCE = 1e-6
_PROBES = 24
_CELLS, _FEWEST_ROWS = 6_000, 6  # Spark takes a fifth of a second over one row of a thousand columns


def check(model: Model, pipeline: Path, sample: pa.Table, spark: Spark) -> float:
    """The largest difference in a probability, on rows of the table and on rows with gaps and unseen levels."""
    names = [column.name for column in model.sources.inputs]
    sample = pa.table({name: _for_spark(sample[name]) for name in names})[: max(_CELLS // len(names), _FEWEST_ROWS)]
    computed = {column.name for column in model.sources.only(d.name for d in model.sources.derived).inputs}
    try:
        rows = pa.concat_tables([sample, _probes(model, sample, set())])
        ours = _scored(model, rows, spark)
    except BadInput:  # an expression may well refuse such rows
        rows = pa.concat_tables([sample, _probes(model, sample, computed)])
        ours = _scored(model, rows, spark)
    session = spark.session
    try:
        scored = Loaded(session, spark.share(pipeline)).transform(spark_frame(session, rows))
        answers = scored.selectExpr("prediction", "string(probability) AS probability").collect()
    except Exception as error:
        raise UserError(f"Spark cannot run the winning model, so it is not registered: {reason(error)}") from error
    difference = float(np.abs(np.array([json.loads(row.probability) for row in answers]) - ours).max())
    weighed, theirs = ours / np.array(model.thresholds or 1.0), np.array([row.prediction for row in answers], int)
    each = np.arange(len(ours))
    margin = (weighed[each, decide(ours, model.thresholds)] - weighed[each, theirs]).max()
    if not (difference <= TOLERANCE and margin <= TOLERANCE):
        raise UserError(
            f"The PipelineModel and the JVM-free scorer differ by {max(difference, margin):.2g}, so nothing is "
            "registered. If a feature expression or spark.conf is not the cause, this is a fault in sparksweep."
        )
    return difference


def _scored(model: Model, rows: pa.Table, spark: Spark) -> Array:
    typed = model.sources.read(dict(zip(rows.column_names, rows.columns, strict=True)))
    return model.probabilities(model.view(typed, spark.session if model.sources.need_spark else None))


def _for_spark(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spark has no unsigned, half-precision or nanosecond types."""
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us", column.type.tz), safe=False)
    if pa.types.is_unsigned_integer(column.type) or pa.types.is_large_string(column.type):
        return column.cast(pa.string())
    return column.cast(pa.float32()) if pa.types.is_float16(column.type) else column


def _probes(model: Model, sample: pa.Table, untouched: set[str]) -> pa.Table:
    random, declared = np.random.default_rng(0), {variable.source for variable in model.variables if variable.codes}
    rows = sample[:_PROBES]
    columns = []
    for column, values in zip(model.sources.inputs, rows.columns, strict=True):
        if column.name not in untouched:
            draw = np.r_[0, 1, random.random(len(rows) - 2)]
            values = pc.if_else(draw < 0.3, None, values)
            if column.kind == "text" and values.type == pa.string() and column.name not in declared:
                values = pc.if_else(draw > 0.7, "an unseen level", values)
        columns.append(values)
    return pa.table(columns, rows.column_names)
