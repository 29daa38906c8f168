"""Write Parquet that Spark ML reads as its own, vectors and matrices included."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sparksweep.fitted.values import Array

_INTS, _DOUBLES = pa.list_(pa.int32()), pa.list_(pa.float64())
VECTOR = pa.struct({"type": pa.int8(), "size": pa.int32(), "indices": _INTS, "values": _DOUBLES})
MATRIX = pa.struct(
    {"type": pa.int8(), "numRows": pa.int32(), "numCols": pa.int32(), "colPtrs": _INTS, "rowIndices": _INTS}
    | {"values": _DOUBLES, "isTransposed": pa.bool_()}
)
_DENSE = 1


def lists(rows: Array) -> pa.Array:
    return pa.ListArray.from_arrays(np.arange(len(rows) + 1, dtype=np.int32) * rows.shape[1], rows.ravel())


def vectors(rows: Array) -> pa.Array:
    parts = [np.full(len(rows), _DENSE, np.int8), pa.nulls(len(rows), pa.int32()), pa.nulls(len(rows), _INTS)]
    return pa.StructArray.from_arrays([*parts, lists(rows)], fields=list(VECTOR))


def matrix(values: Array) -> pa.Array:
    fields = {"type": _DENSE, "numRows": values.shape[0], "numCols": values.shape[1], "isTransposed": True}
    return pa.array([fields | {"values": values.ravel()}], MATRIX)


def write(table: pa.Table, file: Path, attributes: Mapping[str, Any] | None = None) -> str:
    """`attributes` are Spark ML's, by column. Returns Spark's schema, as JSON."""
    fields = [
        {"name": field.name, "type": _spark_type(field.type), "nullable": True}
        | {"metadata": {"ml_attr": attributes[field.name]} if attributes and field.name in attributes else {}}
        for field in table.schema
    ]
    schema = json.dumps({"type": "struct", "fields": fields})
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table.replace_schema_metadata({"org.apache.spark.sql.parquet.row.metadata": schema}), file)
    return schema


def read(session: Any, uri: str, schema: str) -> Any:
    """Told the schema, Spark runs no job to find it."""
    from pyspark.sql import DataFrame

    reader = session._jsparkSession.read().schema(session._jsparkSession.parseDataType(schema))
    return DataFrame(reader.parquet(uri), session)


def _spark_type(kind: pa.DataType) -> Any:
    from pyspark.sql.pandas.types import from_arrow_type

    plain = from_arrow_type(kind, prefer_timestamp_ntz=True).jsonValue()
    if kind not in (VECTOR, MATRIX):
        return plain
    name = "VectorUDT" if kind == VECTOR else "MatrixUDT"
    classes = {"class": f"org.apache.spark.ml.linalg.{name}", "pyClass": f"pyspark.ml.linalg.{name}"}
    return {"type": "udt", **classes, "sqlType": plain}
