"""Columns made by SQL expressions: in DuckDB where the translation is faithful, otherwise in Spark."""

import hashlib
import json
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from .inputs import Cells, Input
from .values import BadInput, Values, to_arrow

_FEW = 32
_TYPES = {pa.string(): "VARCHAR", pa.float64(): "DOUBLE", pa.timestamp("us"): "TIMESTAMP"}
_thread = threading.local()


def alias(of: object) -> str:
    """A name for SQL that no user's column has, whatever characters the real name holds."""
    return "_ss_" + hashlib.sha256(repr(of).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Derived:
    name: str
    kind: str  # number or text
    uses: tuple[str, ...]  # the expressions below call these columns by their aliases
    spark: str
    duckdb: str | None

    def select(self, dialect: str) -> str:
        """The expression as its kind: no infinities among numbers, and no empty text."""
        expression = self.spark if dialect == "spark" else self.duckdb
        if self.kind == "text":
            return f"nullif(trim(CAST(({expression}) AS STRING)), '')"
        value = f"CAST(({expression}) AS DOUBLE)"
        return f"CASE WHEN abs({value}) < CAST('inf' AS DOUBLE) THEN {value} END"


def chain(derived: Sequence[Derived], dialect: str, query: str) -> str:
    """Add the derived columns to a query, each able to use those before it."""
    pending: dict[str, str] = {}
    for column in derived:
        if not pending.keys().isdisjoint(column.uses):
            query, pending = f"SELECT *, {', '.join(pending.values())} FROM ({query})", {}
        pending[column.name] = f"{column.select(dialect)} AS {alias(column.name)}"
    return f"SELECT *, {', '.join(pending.values())} FROM ({query})" if pending else query


def sql_table(inputs: Sequence[Input], values: Mapping[str, Values]) -> pa.Table:
    """Typed columns under their aliases, as expressions see them."""
    return pa.table({alias(column.name): typed_arrow(column, values[column.name]) for column in inputs})


def typed_arrow(column: Input, values: Values) -> pa.Array:
    array = to_arrow(values)
    return array.cast(pa.int64()).cast(pa.timestamp("s")).cast(pa.timestamp("us")) if column.kind == "date" else array


def evaluate(derived: Sequence[Derived], table: pa.Table, spark: Any = None) -> dict[str, Values]:
    """Compute the columns: in this Spark session if one is given, else in DuckDB if they all can be."""
    names = [alias(column.name) for column in derived]
    if spark is None and all(column.duckdb for column in derived):
        result = _in_duckdb(derived, table)
    else:
        session = spark or _local_spark()
        view = alias(threading.get_ident())
        spark_frame(session, table).createOrReplaceTempView(view)
        try:
            result = session.sql(chain(derived, "spark", f"SELECT * FROM {view}")).select(names).toArrow()
        finally:
            session.catalog.dropTempView(view)
    return {c.name: Input(c.name, c.kind).read(result[name]) for c, name in zip(derived, names, strict=True)}


def spark_frame(session: Any, table: pa.Table) -> Any:
    """Timestamps without a zone stay so, whatever the session's time zone."""
    from pyspark.sql.pandas.types import from_arrow_schema

    return session.createDataFrame(table, from_arrow_schema(table.schema, prefer_timestamp_ntz=True))


def _in_duckdb(derived: Sequence[Derived], table: pa.Table) -> Mapping[str, Cells]:
    import duckdb

    if not hasattr(_thread, "duckdb"):
        _thread.duckdb, _thread.prepared = duckdb.connect(config={"enable_external_access": False, "threads": 1}), {}
    try:
        if 0 < len(table) <= _FEW:
            return _prepared(tuple(derived), table)
        query = chain(derived, "duckdb", "SELECT * FROM given")
        result = pa.table(_thread.duckdb.from_arrow(table).query("given", query))
        return dict(zip(result.column_names, result.columns, strict=True))
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        raise BadInput(f"A feature expression failed on these rows: {str(error).splitlines()[0]}") from None


def _prepared(derived: tuple[Derived, ...], table: pa.Table) -> Mapping[str, Cells]:
    """Planning takes twenty times as long as a few rows do, and DuckDB keeps a plan only for SQL's EXECUTE."""
    key, names = (derived, *table.column_names, *table.schema.types), [alias(column.name) for column in derived]
    if key not in _thread.prepared:
        types = json.dumps([{field.name: _TYPES[field.type] for field in table.schema}])
        given = f"SELECT unnest(from_json(decode(unhex($1)), '{types}'), recursive := true)"
        query = f"SELECT {', '.join(names)} FROM ({chain(derived, 'duckdb', given)})"
        _thread.duckdb.execute(f"PREPARE {alias(key)} AS {query}")
        _thread.prepared[key] = alias(key)
    # EXECUTE takes no parameters of its own. In hexadecimal, no cell can be taken for SQL.
    request = json.dumps(table.to_pylist(), default=str).encode().hex()
    rows = _thread.duckdb.execute(f"EXECUTE {_thread.prepared[key]}('{request}'::VARCHAR)").fetchall()
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def _local_spark() -> Any:
    from pyspark.sql import SparkSession

    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings: dict[str, Any] = {
        "spark.master": "local[1]",
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.executor.allowSparkContext": "true",  # mlflow.pyfunc.spark_udf runs us inside an executor
    }
    return SparkSession.getActiveSession() or SparkSession.builder.config(map=settings).getOrCreate()


def same(first: Values, second: Values) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return bool(np.allclose(first, second, rtol=1e-12, atol=0, equal_nan=True))
    return bool(to_arrow(first).equals(to_arrow(second)))
