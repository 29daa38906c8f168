"""Bring the table's rows into memory: all of them if they fit, and otherwise a sample beside a Spark DataFrame."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sparksweep.config.settings import Train
from sparksweep.errors import UserError, reason
from sparksweep.spark import machine
from sparksweep.spark.session import Spark
from sparksweep.table import files, paths

# Raw text, typed columns and the folds' matrices are in memory together, and the JVM needs its share.
RAW_SHARE = 1 / 8
_EXPANSION = 8  # of a compressed file, at a guess


@dataclass(frozen=True)
class Raw:
    table: pa.Table
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    frame: Any = None  # every row, with its part, when `table` is only a sample
    total: int | None = None


def name_of(path: str) -> str:
    """A table's name, for experiments and models: its file or folder, without endings and wildcards."""
    parts = PurePosixPath(re.sub(r"^bundled:|^\w+://[^/]*|\?.*=.*", "", path)).parts
    plain = next((part for part in reversed(parts) if not re.search(r"[*?]|^\.*/?$", part)), "table")
    return re.sub(r"(?i)(\.[a-z]+)?(\.gz)?$", "", plain) or plain


def read(settings: Train, spark: Spark, given: Any = None) -> Raw:
    """`given` is a pandas or Spark DataFrame to use instead of data.path."""
    budget = int(machine.memory() * RAW_SHARE)
    path = settings.data.path
    if hasattr(given, "sparkSession"):
        return _from_spark(given, "", settings, spark, budget)
    if given is not None:
        return Raw(files.checked(_from_pandas(given)))
    if paths.is_remote(path):
        from sparksweep.table import remote

        listing = remote.listing(path, spark)
        if listing.size > budget / _EXPANSION:
            spark.start(long_job=True)
            with remote.explained(path):
                return _from_spark(*remote.frame(listing, settings.data, spark), settings, spark, budget)
        reader = remote.fetched(listing, settings.data, spark)
    else:
        reader = files.Reader.of(path, settings.data)
    blocks, held, size = iter(reader), [], 0
    for block in blocks:
        held.append(block)
        size += block.get_total_buffer_size()
        if size > budget:
            spark.start(long_job=True)
            frame = _spilled(chain((held.pop() for _ in range(len(held))), blocks), spark)
            return _from_spark(frame, reader.separator, settings, spark, budget)
    try:
        return Raw(pa.concat_tables(held, promote_options="permissive"), reader.separator, reader.notes)
    except pa.ArrowException as error:
        raise UserError(f"The files of {path} differ in a column's type: {reason(error)}") from None


def _from_pandas(frame: Any) -> pa.Table:
    from sparksweep.fitted import cells
    from sparksweep.fitted.pyfunc import cells_of

    if not hasattr(frame, "iloc"):
        raise UserError(f"The table is a {type(frame).__name__}. Give a path, or a pandas or Spark DataFrame.")
    columns = [cells_of(column) for _, column in frame.items()]
    arrays = [pa.array(map(cells.text, c), pa.string()) if isinstance(c, list) else c for c in columns]
    return pa.table(arrays, [str(name) for name in frame.columns])


def _spilled(blocks: Iterator[pa.Table], spark: Spark) -> Any:
    """Hand a large local table to Spark as Parquet, so that it too has been through the strict reader."""
    folder = spark.folder / "raw"
    folder.mkdir()
    for index, block in enumerate(blocks):
        pq.write_table(block, folder / f"{index:06}.parquet", coerce_timestamps="us", allow_truncated_timestamps=True)
    return spark.session.read.parquet(spark.share(folder), mergeSchema=True)


def _from_spark(frame: Any, separator: str, settings: Train, spark: Spark, budget: int) -> Raw:
    from sparksweep.table import large

    frame, total, size = large.measured(frame)
    if size <= budget:
        return Raw(files.checked(frame.toArrow()), separator)
    frame = large.dealt(frame, settings, spark)
    sample = large.sample(frame, budget / size, settings)
    note = (
        f"The table is too large for this machine's memory. Models are fitted on all its rows; column types, "
        f"statistics and scores come from a sample of {len(sample):,}."
    )
    return Raw(files.checked(sample), separator, [note], frame, total)
