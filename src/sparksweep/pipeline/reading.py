"""`fitted.cells` in Spark SQL: a raw column of any type, read as the model's kind."""

from collections.abc import Sequence

from sparksweep.fitted import cells
from sparksweep.fitted.inputs import Input
from sparksweep.pipeline import sql

_SPACES, _NO_BREAK = sql.text(cells.SPACES), sql.text("\u00a0")


def failure(column: str, value: str, problem: str) -> str:
    """`column` and `value` are SQL."""
    return f"raise_error(concat('Column [', {column}, ']: [', {value}, {sql.text(f'] {problem}.')}))"


def number_as_text(value: str) -> str:
    digits = f"CAST(try_cast({value} AS DECIMAL(38, 18)) AS STRING)"
    return f"regexp_replace({digits}, {sql.text('[.]?0+$|E-18$')}, '')"


def text(column: Input) -> str:
    raw = sql.name(column.name)
    written = f"CAST({raw} AS STRING)"
    is_float = f"typeof({raw}) IN ('double', 'float') OR typeof({raw}) LIKE 'decimal%'"
    cell = f"IF({is_float}, {number_as_text(written)}, btrim({written}, {_SPACES}))"
    return sql.let("_t", cell, f"IF(_t IN ({sql.texts(['', *column.missing])}), NULL, _t)")


def level(written: str, match: str) -> str:
    key = f"replace({written if match == 'exact' else f'lower({written})'}, {_NO_BREAK}, ' ')"
    if match in ("number", "boolean"):
        key = f"regexp_replace({key}, {sql.text(cells.WHOLE)}, '$1$2')"
    if match == "boolean":
        true, false = sql.texts(cells.TRUE), sql.texts(cells.FALSE)
        return sql.let("_k", key, f"CASE WHEN _k IN ({true}) THEN 'true' WHEN _k IN ({false}) THEN 'false' ELSE _k END")
    return key


def measures(columns: Sequence[Input]) -> str:
    """An array of numbers, or of dates as seconds, for columns that are all read in one way.

    The parser is written once for them all, and meets only the cells that a plain cast cannot read.
    """
    how = columns[0]
    given = ", ".join(f"struct({_plain(c)}, {_written(c)}, {sql.text(c.name)})" for c in columns)
    parsed = _moment(how) if how.kind == "date" else _number(how)
    cell = f"CASE WHEN _t IS NULL OR _t IN ({sql.texts(['', *how.missing])}) THEN NULL ELSE {parsed} END"
    value = f"coalesce(_c.col1, {sql.let('_t', f'btrim(_c.col2, {_SPACES})', cell)})"
    sentinels = "".join(f" AND _v != {sql.number(gap)}" for gap in how.sentinels if how.kind == "number")
    return (
        f"transform(transform(array({given}), _c -> {value}), _v -> IF(abs(_v) < double('inf'){sentinels}, _v, NULL))"
    )


def _plain(column: Input) -> str:
    raw = sql.name(column.name)
    if column.kind == "date":
        instant = f"double(unix_seconds(try_cast({raw} AS TIMESTAMP)))"
        return f"IF(typeof({raw}) = 'timestamp', {instant}, NULL)" if column.utc else "double(NULL)"
    cast = f"try_cast({raw} AS DOUBLE)"
    return cast if column.decimal == "." else f"IF(typeof({raw}) = 'string', NULL, {cast})"


def _written(column: Input) -> str:
    raw = sql.name(column.name)
    return f"IF(typeof({raw}) = 'string', string({raw}), NULL)" if column.kind == "number" else f"string({raw})"


def _number(column: Input) -> str:
    cases = ""
    for mark in dict.fromkeys((column.decimal, ".")):
        digits = f"translate(regexp_replace(_t, {sql.text(cells.DECORATION[mark])}, ''), {sql.texts(cells.SIGNS)})"
        cases += f"WHEN _t RLIKE {sql.text(cells.NUMBER[mark])} THEN double({digits}) / IF(contains(_t, '%'), 100, 1) "
    refusal = failure("_c.col3", "_t", "is not a number")
    return f"CASE {cases}WHEN _t RLIKE {sql.text(cells.NOT_FINITE)} THEN NULL ELSE {refusal} END"


def _moment(column: Input) -> str:
    def whole(field: str) -> str:
        return f"coalesce(try_cast({field} AS INT), 0)"

    first, second = whole("_f[0]"), whole("_f[1]")
    unclear = failure("_c.col3", "_t", "could have the day or the month first")
    either = f"IF({first} != {second} AND greatest({first}, {second}) <= 12, {unclear}, {first} > 12)"
    day_first = either if column.day_first is None else str(column.day_first)
    year_month_day = (
        "CASE WHEN _f[0] RLIKE '[a-z]' THEN array(_f[2], _f[0], _f[1]) WHEN length(_f[0]) = 4 THEN slice(_f, 1, 3) "
        f"WHEN _f[1] RLIKE '[a-z]' THEN array(_f[2], _f[1], _f[0]) WHEN {day_first} THEN array(_f[2], _f[1], _f[0]) "
        "ELSE array(_f[2], _f[0], _f[1]) END"
    )
    year = whole("_d[0]")
    parts = (
        f"{year} + IF(length(_d[0]) = 4, 0, IF({year} < {cells.CENTURY_PIVOT}, 2000, 1900))",
        f"coalesce(try_cast(_d[1] AS INT), find_in_set(left(_d[1], 3), {sql.text(','.join(cells.MONTHS))}))",
        whole("_d[2]"),
        f"IF(_f[6] = '', {whole('_f[3]')}, {whole('_f[3]')} % 12 + IF(_f[6] = 'pm', 12, 0))",
        whole("_f[4]"),
        whole("_f[5]"),
    )
    offset = f"IF(_f[8] = '-', -1, 1) * ({whole('_f[9]')} * 3600 + {whole('_f[10]')} * 60)"
    seconds = sql.let("_d", year_month_day, f"unix_seconds(try_make_timestamp({', '.join(parts)}, 'UTC')) - {offset}")
    pattern, groups = sql.text(cells.MOMENT), "|".join(f"${group}" for group in range(1, 12))
    read = sql.let("_f", f"split(lower(regexp_replace(_t, {pattern}, '{groups}')), '[|]')", seconds)
    return f"double(coalesce(IF(_t RLIKE {pattern}, {read}, NULL), {failure('_c.col3', '_t', 'is not a date')}))"
