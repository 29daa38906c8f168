"""Spark SQL expressions in DuckDB's SQL, for scoring without a JVM.

Only constructs known to mean the same in both are translated, some after a correction. The result is then compared
with Spark's on the training rows.
"""

from typing import Any

from sqlglot import ErrorLevel, exp, parse_one
from sqlglot.errors import SqlglotError

_SAME = """
    Column Identifier Literal Boolean Null Paren DataType DataTypeParam Var Neg Not And Or Xor Add Sub Mul Div Mod
    EQ NEQ GT GTE LT LTE NullSafeEQ Is In Between Like ILike Case If Coalesce Nullif Nvl2 Cast TryCast SafeDivide
    Abs Floor Ceil Round Sign Exp Ln Log Sqrt Pow Sin Cos Tan Atan Pi Greatest Least IsNan
    Lower Upper Length Trim Concat ConcatWs DPipe Substring Left Right Replace Reverse Contains StartsWith EndsWith
    StrPosition SplitPart SubstringIndex RegexpSplit Bracket RegexpExtract RegexpLike RegexpReplace
    Year Quarter Month Day DayOfMonth DayOfYear Hour Minute DateDiff TsOrDsToDate TsOrDsToTimestamp
""".split()  # noqa: SIM905
_NOT_ZERO = "CASE WHEN (x) = 0 THEN error('division by zero') ELSE x END"
_WHOLE = (
    "CASE WHEN typeof(x) = 'VARCHAR' AND NOT regexp_full_match(CAST(x AS VARCHAR), ' *[+-]?[0-9]+ *') "
    "THEN {failure} ELSE trunc({cast}(x AS DOUBLE)) END"
)


def to_duckdb(tree: Any) -> str | None:
    if not all(map(_is_known, tree.walk())):
        return None
    tree = exp.Paren(this=tree.copy())
    for node in reversed(list(tree.dfs())):
        _correct(node)
    try:
        return str(tree.sql("duckdb", unsupported_level=ErrorLevel.RAISE))
    except SqlglotError:
        return None


def _is_known(node: Any) -> bool:
    if isinstance(node, exp.Substring | exp.Left | exp.Right):
        # Positions at or below zero count differently.
        return all(n is node.this or (n.is_int and int(n.to_py()) > 0) for n in node.iter_expressions())
    return type(node).__name__ in _SAME


def _correct(node: Any) -> None:
    if isinstance(node, exp.Div | exp.Mod):
        node.set("safe", None)
        _wrap(node, "expression", _NOT_ZERO)
    elif isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.INTEGER_TYPES):
        tries = isinstance(node, exp.TryCast)
        failure = "NULL" if tries else "error('not a whole number')"
        _wrap(node, "this", _WHOLE.format(failure=failure, cast="TRY_CAST" if tries else "CAST"))
    elif isinstance(node, exp.Ln | exp.Log):
        _wrap(node, "expression" if node.args.get("expression") else "this", "CASE WHEN (x) > 0 THEN x END")
    elif isinstance(node, exp.Sqrt):
        _wrap(node, "this", "CASE WHEN (x) >= 0 THEN x ELSE CAST('nan' AS DOUBLE) END")
    elif isinstance(node, exp.Round) and node.args.get("decimals"):
        _wrap(node, "this", "CAST(CAST(x AS VARCHAR) AS DECIMAL(38, 20))")  # Spark rounds the digits, not the float


def _wrap(node: Any, argument: str, template: str) -> None:
    inner = node.args[argument]
    outer = parse_one(template, read="duckdb")
    node.set(argument, outer.transform(lambda n: inner.copy() if isinstance(n, exp.Column) else n))
