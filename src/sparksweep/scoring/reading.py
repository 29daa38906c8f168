"""Read a new file as a model reads it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from sparksweep.config.settings import Scoring
from sparksweep.errors import UserError, did_you_mean, listed
from sparksweep.fitted.inputs import Input
from sparksweep.fitted.model import Model
from sparksweep.fitted.values import BadCell, Values
from sparksweep.spark.session import Spark
from sparksweep.table import files, paths
from sparksweep.table.conventions import Conventions, explained


@dataclass(frozen=True, eq=False)
class Block:
    raw: pa.Table  # under the model's spelling of each name
    typed: Mapping[str, Values]
    rows: np.ndarray  # each row's number in the file


def reader_of(settings: Scoring, spark: Spark) -> files.Reader:
    if not paths.is_remote(settings.input):
        return files.Reader.of(settings.input, settings.data)
    from sparksweep.table import remote

    return remote.fetched(remote.listing(settings.input, spark), settings.data, spark)


def blocks(reader: files.Reader, model: Model, name: str) -> Iterator[Block]:
    """At least one block, which may be empty."""
    missing = reader.reading.missing
    inputs = [c if missing is None else replace(c, missing=(*c.missing, *missing)) for c in model.sources.inputs]
    names = [*(column.name for column in inputs), model.label.column.name, model.id_column or ""]
    done = 0
    for raw in _with_all_columns(reader):
        raw = _renamed(raw, names)
        _require(inputs, raw.column_names, name)
        rows = np.arange(done, done + len(raw))
        if not done:  # the first rows settle how the file writes numbers and dates
            conventions = Conventions(inputs, raw, reader.reading, reader.separator, known=True)
            inputs = [conventions.settle(column) for column in inputs]
        done += len(raw)
        # A row with nothing in it, not even its id, is a spreadsheet's padding.
        if model.id_column in raw.column_names and (padding := np.asarray(files.empty_rows(raw), bool)).any():
            raw, rows = raw.filter(~padding), rows[~padding]
        try:
            yield Block(raw, {column.name: column.read(raw[column.name]) for column in inputs}, rows)
        except BadCell as error:
            raise explained(error, rows[error.row], training=False) from None


def _with_all_columns(reader: files.Reader) -> Iterator[pa.Table]:
    """JSON Lines may leave out a key for any number of rows, so it takes a first pass to know the columns."""
    is_json = any(paths.format_of(file.name) == "json" for file in reader.files)
    names = dict.fromkeys(name for block in reader for name in block.column_names) if is_json else {}
    for block in reader:
        for name in names.keys() - block.column_names:
            block = block.append_column(name, pa.nulls(len(block), pa.large_string()))
        yield block


def _renamed(raw: pa.Table, names: Sequence[str]) -> pa.Table:
    """As in Spark, case does not matter in a name."""
    spelt = {name.lower(): name for name in names}
    return raw.rename_columns([spelt.get(name.lower(), name) for name in raw.column_names])


def _require(inputs: Sequence[Input], present: Sequence[str], table: str) -> None:
    wanted = [column.name for column in inputs]
    if absent := sorted(set(wanted) - set(present), key=wanted.index):
        hint = did_you_mean(absent[0], set(present) - set(wanted)).replace("Did you mean", "Is it")
        cure = "set data.header=false if it has no header" if absent[0].startswith("_c") else "add or rename it"
        raise UserError(
            f"{table} lacks a column that the model needs: {listed(map(repr, absent))}.{hint} To score it, {cure}."
        )
