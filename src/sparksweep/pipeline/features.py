"""`fitted.variables` and `fitted.features` in Spark SQL."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from sparksweep.fitted import cells
from sparksweep.fitted.derived import alias, chain
from sparksweep.fitted.features import Coded, Feature, Filled, Lookup, WasMissing
from sparksweep.fitted.inputs import Input
from sparksweep.fitted.model import Sources
from sparksweep.fitted.variables import DIGITS, Variable
from sparksweep.pipeline import reading, sql

_EPOCH = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"
_DATE_PARTS = {"days": "unix_date(date({}))", "month": "month({})", "day": "day({})"}
_DATE_PARTS |= {"weekday": "weekday({})", "hour": "hour({})"}


class Views:
    """A query that adds the variables to `__THIS__`, and the expression for each."""

    def __init__(self, sources: Sources, variables: Sequence[Variable]) -> None:
        alike: dict[Input, list[Input]] = defaultdict(list)
        read, typed = {}, {column.name: alias(column.name) for column in sources.derived}
        for column in sources.inputs:
            if column.kind == "text":
                read[alias(column.name)], typed[column.name] = reading.text(column), alias(column.name)
            else:
                alike[replace(column, name="")].append(column)
        for how, columns in alike.items():
            read[alias(how)] = reading.measures(columns)
            for index, column in enumerate(columns):
                value = f"{alias(how)}[{index}]"
                as_date = f"timestampadd(SECOND, bigint({value}), {_EPOCH})"
                typed[column.name] = as_date if how.kind == "date" else value
        used = {alias(c.name): typed[c.name] for c in sources.only(d.name for d in sources.derived).inputs}
        used = {name: value for name, value in used.items() if name != value}
        kinds = {c.name: c.kind for c in sources.inputs} | {c.name: c.kind for c in sources.derived}
        views = {variable: _view(variable, typed[variable.source], kinds[variable.source]) for variable in variables}
        named = {alias(v): view for v, view in views.items() if view != typed[v.source]}
        query = chain(sources.derived, "spark", sql.extended(sql.extended("SELECT * FROM __THIS__", read), used))
        self.query = sql.extended(query, named)
        self.of = {v: alias(v) if alias(v) in named else view for v, view in views.items()}
        self.temporary = [*read, *used, *(alias(column.name) for column in sources.derived), *named]


def _view(variable: Variable, value: str, kind: str) -> str:
    if variable.date_part:
        return f"double({_DATE_PARTS[variable.date_part].format(value)})"
    if variable.separator:
        value = f"nullif(split_part({value}, {sql.text(variable.separator)}, {variable.piece}), '')"
        if variable.match is None:
            return f"IF({value} RLIKE {sql.text(DIGITS)}, double({value}), NULL)"
    if variable.match is None:
        return value
    if kind == "date":
        value = f"timestampdiff(SECOND, {_EPOCH}, {value})"
    level = reading.level(value if kind == "text" else reading.number_as_text(value), variable.match)
    if not variable.codes:
        return level
    allowed = sql.texts(sorted(s for code in variable.codes for s in sql.spellings(cells.level(code, variable.match))))
    refusal = reading.failure(sql.text(variable.source), f"string({value})", variable.outside_codes)
    return sql.let("_l", level, f"IF(_l IS NULL OR _l IN ({allowed}), _l, {refusal})")


def columns(feature: Feature, of: Mapping[Variable, str]) -> list[str]:
    """An expression for each of the feature's columns; for a one-hot feature, one for its code."""
    value = of[feature.variable]
    match feature:
        case Filled():
            key = "concat(" + ", '\\u001f', ".join(of[variable] for variable in feature.by) + ")"
            value = f"coalesce({value}, {sql.lookup(key, feature.group_fills, feature.fill)})"
            ramps = [
                f"({value} - {sql.number(low)}) / {sql.number(high - low)}" for low, high in pairwise(feature.knots)
            ]
            return [_scaled(value, feature), *(f"least(greatest({ramp}, 0D), 1D)" for ramp in ramps)]
        case WasMissing():
            return [f"IF({value} IS NULL, 1D, 0D)"]
        case Coded():
            code = f"IF({value} IS NULL, {sql.number(feature.gap)}, {sql.lookup(value, feature.codes, feature.other)})"
            return [_scaled(code, feature)]
        case Lookup():
            return [sql.lookup(value, feature.table, 0)]


def _scaled(value: str, feature: Filled | Coded) -> str:
    if (feature.offset, feature.factor) == (0, 1):
        return value
    return f"({value} - {sql.number(feature.offset)}) * {sql.number(feature.factor)}"
