"""The user's SQL expressions: checked, computed by Spark, and translated where that is faithful."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import sqlglot
from pyspark.sql import types
from sqlglot import exp
from sqlglot.errors import SqlglotError

from sparksweep.errors import UserError, did_you_mean, reason
from sparksweep.fitted.derived import Derived, alias, evaluate, same, sql_table
from sparksweep.fitted.inputs import Input
from sparksweep.fitted.values import BadInput, Values
from sparksweep.table.translate import to_duckdb

_DIALECT = "databricks"  # sqlglot's name for Spark with ANSI casts, which Spark 4 has
_OTHER_ROWS = (exp.Query, exp.Window, exp.AggFunc, exp.Star)
_CLOCK = {"now", "curdate", "localtimestamp", "current_date", "current_timestamp", "current_time"}
_SQL_TYPES = {"number": "DOUBLE", "text": "STRING", "date": "TIMESTAMP_NTZ"}
_COMPARED_ROWS = 100_000


def parse(name: str, sql: str, columns: Sequence[str], label: str | None) -> Derived:
    """The expression with its columns under their aliases. Its kind is known only after `compute`."""
    if name.lower() in map(str.lower, columns):
        raise UserError(f"The feature {name!r} has the name of a column. Give it another.")
    try:
        tree: Any = sqlglot.parse_one(sql, read=_DIALECT)
    except SqlglotError as error:
        raise UserError(f"The feature {name!r} is not a Spark SQL expression: {reason(error)}") from None
    calls = {
        (node.name if isinstance(node, exp.Anonymous) else node.sql_name()).lower() for node in tree.find_all(exp.Func)
    }
    if tree.find(*_OTHER_ROWS) or calls & _CLOCK or isinstance(tree, exp.Alias | exp.Command | exp.Block):
        raise UserError(
            f"The feature {name!r} must be one expression of its own row alone: no subquery, window, aggregate, alias "
            "or clock. For a statistic by group, see features.rates and fill=group_median."
        )
    known = {column.lower(): column for column in columns}
    uses: dict[str, None] = {}
    for node in sorted(tree.find_all(exp.Column), key=lambda node: -node.parts[0].meta["start"]):
        written = ".".join(part.name for part in node.parts)
        if (column := known.get(written.lower())) is None:
            raise UserError(
                f"The feature {name!r} uses {written!r}, which is no column.{did_you_mean(written, columns)}"
            )
        if column == label:
            raise UserError(
                f"The feature {name!r} uses the label, {label!r}. For its rate by group, use features.rates."
            )
        uses[column] = None
        sql = sql[: node.parts[0].meta["start"]] + alias(column) + sql[node.parts[-1].meta["end"] + 1 :]
        tree = exp.column(alias(column)) if node is tree else tree
        node.replace(exp.column(alias(column)))
    if not uses:
        raise UserError(f"The feature {name!r} uses no column. In Spark SQL, `backticks` quote a column's name.")
    # What is left of these is inside literals, where Spark would substitute them.
    sql = sql.replace("__THIS__", r"_\u005fTHIS__").replace("${", r"\u0024{")
    return Derived(name, "", tuple(uses), sql + ("\n" if "--" in sql else ""), to_duckdb(tree))


def compute(
    parsed: Sequence[Derived], inputs: Sequence[Input], typed: Mapping[str, Values], session: Any
) -> tuple[list[Derived], dict[str, Values]]:
    kinds = {column.name: column.kind for column in inputs}
    derived = []
    for column in parsed:
        kinds[column.name] = _kind(column, kinds, session)
        derived.append(replace(column, kind=kinds[column.name]))
    table = sql_table(inputs, typed)
    try:
        values = evaluate(derived, table, session)
    except Exception as error:
        raise UserError(
            f"A feature expression fails on this table: {_readable(error, kinds)} "
            "Functions such as try_divide and try_cast give a gap instead."
        ) from None
    some = table.slice(0, _COMPARED_ROWS)
    expected = [(some, {name: found[: len(some)] for name, found in values.items()})]
    try:
        probes = _with_gaps(table)
        expected.append((probes, evaluate(derived, probes, session)))
    except Exception:  # Spark refuses these rows, so there is no answer to match
        pass
    for index, column in enumerate(derived):
        translated = [other for other in derived[: index + 1] if other.duckdb]
        if column.duckdb and not all(_agrees(translated, rows, found[column.name]) for rows, found in expected):
            derived[index] = replace(column, duckdb=None)
    return derived, values


def _kind(column: Derived, kinds: Mapping[str, str], session: Any) -> str:
    nulls = ", ".join(f"CAST(NULL AS {_SQL_TYPES[kinds[name]]}) AS {alias(name)}" for name in column.uses)
    try:
        frame = session.sql(f"SELECT ({column.spark}) FROM (SELECT {nulls})")
    except Exception as error:
        raise UserError(f"Spark refuses the feature {column.name!r}: {_readable(error, kinds)}") from None
    plan, result = frame._jdf.queryExecution().analyzed(), frame.schema[0].dataType
    if not plan.deterministic() or plan.nodeName() != "Project" or "Generate" in plan.toString():
        raise UserError(f"The feature {column.name!r} must give each row one value, the same every time.")
    if not isinstance(result, types.StringType | types.NumericType | types.BooleanType):
        raise UserError(f"The feature {column.name!r} gives a {result.simpleString()}. Make it a number or text.")
    return "text" if isinstance(result, types.StringType) else "number"


def _readable(error: Exception, names: Mapping[str, str]) -> str:
    message = reason(error)
    for name in names:
        message = message.replace(alias(name), name)
    return message


def _with_gaps(table: pa.Table) -> pa.Table:
    """Rows whose cells are shuffled and often missing, as a later request's may be."""
    random = np.random.default_rng(0)
    picks = (pa.array(random.integers(len(table), size=200), mask=random.random(200) < 0.3) for _ in table.columns)
    return pa.table([column.take(rows) for column, rows in zip(table.columns, picks, strict=True)], table.column_names)


def _agrees(derived: Sequence[Derived], table: pa.Table, expected: Values) -> bool:
    try:
        return same(evaluate(derived, table)[derived[-1].name], expected)
    except BadInput:
        return False
