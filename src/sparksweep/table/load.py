"""From raw columns to a table that is ready to learn from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sparksweep.config.settings import Train
from sparksweep.errors import UserError, counted, did_you_mean, listed
from sparksweep.fitted.derived import Derived
from sparksweep.fitted.inputs import Input
from sparksweep.fitted.model import Label, Sources
from sparksweep.fitted.values import Array, BadCell, Text, Values, to_arrow
from sparksweep.fitted.variables import Variable
from sparksweep.spark.session import Spark
from sparksweep.table import columns as profiling
from sparksweep.table import files, hashing, identifiers, kinds, labels, leaks, roles, split
from sparksweep.table.columns import Column
from sparksweep.table.conventions import explained
from sparksweep.table.rows import INNER, PART, Roles, Rows
from sparksweep.table.source import Raw

_KEPT_ROWS = 200


@dataclass(frozen=True)
class Profile:
    """What is known before the split. Values are in shuffled order, and rows without a label are gone."""

    total: int
    head: pa.Table
    sample: pa.Table
    columns: list[Column]
    sources: Sources
    roles: Roles
    label: Label | None
    y: Array
    dealt: tuple[Array, Array] | None
    digest: str
    notes: list[str]
    frame: Any

    @property
    def typed(self) -> dict[str, Values]:
        return {column.name: column.values for column in self.columns if column.values is not None}

    def id_column(self, settings: Train) -> str | None:
        found = (c.name for kind in (identifiers.ID, identifiers.ROW_NUMBER) for c in self.columns if c.unfit == kind)
        return settings.data.id or next(found, None)

    def spellings(self, variable: Variable) -> dict[str, str]:
        """How the table writes each of a category's levels."""
        values = self.typed[variable.source]
        return kinds.usual_spellings(values, variable.match or "") if isinstance(values, Text) else {}


def profile(raw: Raw, settings: Train, spark: Spark, name: str) -> Profile:
    data, notes = settings.data, list(raw.notes)
    table = raw.table.drop_columns([PART, INNER]) if raw.frame else raw.table
    _check_names(table.column_names, settings, name)
    blank = np.asarray(files.empty_rows(table))
    if blank.all():
        raise UserError(f"{name} has a header but no rows.")
    label = labels.learn(data.label, table[data.label], settings) if data.label else None
    y = labels.indices(label, table[data.label]) if label else np.where(blank, labels.UNLABELLED, 0)
    rows = np.flatnonzero(y >= 0)
    for count, which in ((blank.sum(), "empty row"), ((y < 0).sum() - blank.sum(), "unlabelled row")):
        notes += [f"Left out {counted(count, which)}."] if count else []
    kept = table.take(rows) if len(rows) < len(table) else table

    parsed = _parsed(table.column_names, settings)
    needed = {*(use for d in parsed for use in d.uses), *roles.group_columns(settings), settings.split.group or ""}
    described = kept.drop_columns([data.label] if data.label else [])
    columns = profiling.profile(described, rows, raw.separator, settings, needed)
    _raise_faults(c for c in columns if c.name in needed)
    # Settings such as data.drop do not change these keys, so runs that differ in them share their test rows.
    by_name = sorted(columns, key=lambda column: column.name.lower())
    keys = hashing.of_rows([y[rows], *(c.values for c in by_name if c.values is not None and not c.unfit)])
    order = split.shuffled(keys, settings.split.seed)
    rows, y = rows[order], y[rows][order]
    for column in columns:
        column.values = None if column.values is None else column.values[order]

    inputs = tuple(c.reader for c in columns if c.reader and c.values is not None)
    sources = Sources(inputs, _derive(parsed, inputs, columns, settings, spark))
    assigned = roles.assign(columns, settings)
    _check_columns(columns, y if label else None, rows, settings)
    dealt = (raw.table[PART].to_numpy()[rows], raw.table[INNER].to_numpy()[rows]) if raw.frame else None
    return Profile(
        raw.total or len(table) - int(blank.sum()),
        kept.take(np.arange(min(5, len(kept)))),
        kept.take(order[:_KEPT_ROWS]),
        *(columns, sources, assigned, label, y, dealt, hashing.digest(keys), notes, raw.frame),
    )


def rows_of(table: Profile, settings: Train) -> Rows:
    """Split the rows, unless a column stops the job."""
    assert table.label
    _raise_faults(column for column in table.columns if not column.left_out)
    if not table.roles.numbers and not table.roles.categories and not table.roles.rated:
        reasons = listed((f"{column.name}: {column.left_out}" for column in table.columns), 6)
        raise UserError(f"No column is left to learn from ({reasons or 'the table has only its label'}).")
    typed = table.typed
    groups = typed[settings.split.group] if settings.split.group else None
    part, inner = table.dealt or split.deal(table.y, groups, settings.split)
    viewed = {variable: variable.view(typed[variable.source]) for variable in table.roles.variables}
    return Rows(viewed, table.y, part, inner, len(table.label.classes))


def require_column(name: str, setting: str, names: Sequence[str], table: str) -> None:
    if name not in names:
        raise UserError(
            f"Column {name!r} is not in {table}.{did_you_mean(name, names)} Set {setting} to one of: {listed(names)}"
        )


def _check_names(names: list[str], settings: Train, table: str) -> None:
    data, features = settings.data, settings.features
    for setting, name in (("data.label", data.label), ("data.id", data.id), ("split.group", settings.split.group)):
        if name is not None:
            require_column(name, setting, [*names, *(features.derive if setting == "split.group" else ())], table)
    lists = {f"data.{key}": getattr(data, key) for key in ("columns", "drop", "keep", "categorical")}
    lists |= {"features.codes": features.codes, "the fill's `by`": roles.group_columns(settings)}
    for setting, asked in lists.items():
        for name in asked:
            require_column(name, setting, [*names, *features.derive, *features.rates], table)
    if data.label is not None and data.label in (*data.drop, *lists["the fill's `by`"], data.id, settings.split.group):
        raise UserError(f"{data.label!r} is the label, so it cannot also be dropped, an id or a group.")
    if both := set(data.drop) & {*data.keep, *data.columns}:
        raise UserError(f"{listed(sorted(both))} cannot be both dropped and kept. Take it out of one list.")


def _parsed(names: list[str], settings: Train) -> list[Derived]:
    parsed: list[Derived] = []
    for name, sql in (*settings.features.derive.items(), *settings.features.rates.items()):
        from sparksweep.table import expressions

        parsed.append(expressions.parse(name, sql, [*names, *(d.name for d in parsed)], settings.data.label))
    return parsed


def _derive(
    parsed: list[Derived], inputs: Sequence[Input], columns: list[Column], settings: Train, spark: Spark
) -> tuple[Derived, ...]:
    """Compute the expressions, and add them to `columns`."""
    if not parsed:
        return ()
    from sparksweep.table import expressions

    used = Sources(tuple(inputs), tuple(parsed)).only(column.name for column in parsed).inputs
    typed = {column.name: column.values for column in columns if column.values is not None}
    derived, values = expressions.compute(parsed, used, typed, spark.session)
    for made in derived:
        column = Column(made.name, Input(made.name, made.kind), remarks=["an expression"])
        if made.kind == "text" and made.name not in settings.features.rates:
            column.unfit = identifiers.among_text(made.name, to_arrow(values[made.name][: kinds.SAMPLE_ROWS]), ()) or ""
        profiling.examine(column, values[made.name], settings)
        columns.append(column)
    return tuple(derived)


def _check_columns(columns: Sequence[Column], y: Array | None, rows: Array, settings: Train) -> None:
    for column in columns:
        if column.left_out or column.values is None:
            continue
        variable = Variable(column.name, column.match, codes=settings.features.codes.get(column.name, ()))
        try:
            values = variable.view(column.values)
        except BadCell as error:
            column.fault = str(explained(error, rows[error.row], training=True))
            continue
        if y is not None:
            leaks.check(column, values, y, kept=column.name in settings.data.keep)


def _raise_faults(columns: Iterable[Column]) -> None:
    faults = [c.fault or f"Column {c.name!r} cannot be used: {c.unfit}." for c in columns if c.fault or not c.reader]
    if faults:
        raise UserError("\n".join(faults[:5]))
