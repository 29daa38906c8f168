"""Write one CSV or Parquet file: whole, or not at all."""

import csv
import io
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from sparksweep.config.secrets import scrub
from sparksweep.errors import UserError, reason
from sparksweep.spark.session import Spark
from sparksweep.table import paths

_IS_INPUT = "output is the input, or one of its files. Choose another name."
_FORMULA, _NUMBER = r"^(\s*[=+\-@]|[\t\r])", r"^\s*[+-]?([0-9][0-9,]*\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\s*$"


def write(blocks: Iterable[pa.Table], target: str, source: str, spark: Spark) -> None:
    """There is at least one block, though it may be empty."""
    if not target.lower().endswith((".csv", ".parquet")):
        raise UserError(scrub(f"output={target} must end in .csv or .parquet."))
    place = _remotely(target, source, spark) if paths.is_remote(target) else _locally(target, source)
    try:
        with place as path, path.open("wb") as file:
            (_csv if target.lower().endswith(".csv") else _parquet)(iter(blocks), file)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise UserError(
            scrub(f"{target} cannot be written: {error.strerror or reason(error)}. It is as it was.")
        ) from None


@contextmanager
def _locally(target: str, source: str) -> Iterator[Path]:
    path = paths.local_path(target).resolve()
    if path.exists() and not paths.is_remote(source) and any(map(path.samefile, paths.find(source))):
        raise UserError(_IS_INPUT)
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise UserError(f"{target} cannot be written: it is read-only, or not a file. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".sparksweep-{uuid.uuid4().hex}.partial")
    try:
        if path.exists():  # a private file stays private
            partial.touch()
            shutil.copymode(path, partial)
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _remotely(target: str, source: str, spark: Spark) -> Iterator[Path]:
    from sparksweep.table import remote

    (system, path), jvm = spark.hadoop(target), spark.session._jvm
    inputs = remote.listing(source, spark).paths.values() if paths.is_remote(source) else ()
    if system.exists(path) and any(system.resolvePath(path).equals(_resolved(uri, spark)) for uri in inputs):
        raise UserError(_IS_INPUT)
    if system.isDirectory(path):
        raise UserError(scrub(f"{target} is a folder. Choose another name."))
    yield (local := spark.folder / "output")
    partial, old = (
        jvm.org.apache.hadoop.fs.Path(path.getParent(), f".sparksweep-{uuid.uuid4().hex}") for _ in range(2)
    )
    try:
        system.copyFromLocalFile(False, spark.hadoop(f"file://{local}")[1], partial)
        moved = system.exists(path) and system.rename(path, old)  # Hadoop does not rename over a file
        if not system.rename(partial, path):
            _ = moved and system.rename(old, path)
            raise OSError("its file system refused the new name")
        system.delete(old, False)
    finally:
        system.delete(partial, False)


def _resolved(uri: str, spark: Spark) -> Any:
    system, path = spark.hadoop(uri)
    return system.resolvePath(path)


def _parquet(blocks: Iterator[pa.Table], file: IO[bytes]) -> None:
    first = next(blocks)
    with pq.ParquetWriter(file, first.schema) as writer:
        for block in filter(len, chain([first], blocks)):
            writer.write_table(block.cast(first.schema))


def _csv(blocks: Iterator[pa.Table], file: IO[bytes]) -> None:
    first, header = next(blocks), io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(_as_text(pa.array(first.column_names)).to_pylist())
    file.write(header.getvalue().encode())
    for block in filter(len, chain([first], blocks)):
        texts = {i: _as_text(c) for i, c in enumerate(block.columns) if c.type in (pa.string(), pa.large_string())}
        # Arrow quotes either every text or none.
        quoted = any(pc.any(pc.match_substring_regex(column, '[,;\t"\r\n]')).as_py() for column in texts.values())
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
        pyarrow.csv.write_csv(
            pa.table([texts.get(i, c) for i, c in enumerate(block.columns)], block.column_names), file, options
        )


def _as_text(column: pa.Array) -> pa.Array:
    """A spreadsheet takes a leading apostrophe to mean text."""
    risky = pc.match_substring_regex(column, _FORMULA)
    if not pc.any(risky).as_py():
        return column
    risky = pc.and_not(risky, pc.match_substring_regex(column, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)
